import { Injectable } from '@nestjs/common';
import { AccountDirectory } from '@sluice/accounts';
import { Catalog, type ProviderConfig } from '@sluice/catalog';
import { GatewayError, forbidden, invalidRequest } from '@sluice/core';
import type { HttpCall } from '@sluice/dialects';
import { checkRawAllowed } from '../admission/permission';
import type { Call } from '../call/call';
import type { RoutedRequest } from '../call/routed-request';
import { ObjectCalls, unmeteredRequest } from './objects/object-calls';
import { Ownership } from './objects/ownership';
import { queryOf } from './query';

/** Only these headers are forwarded. Others could choose the account that is billed, or contain the client's gateway key. */
const FORWARDED = /^(?:content-type|accept|idempotency-key|openai-beta|anthropic-(?:version|beta))$/;
const RELAYED = /^(?:content-disposition)$/;

/**
 * Relays any route of a provider without reading it. Such a call cannot be checked or priced, so it is allowed only for
 * keys with no model list, no budget and no guardrail.
 */
@Injectable()
export class RawCalls {
  constructor(
    private readonly catalog: Catalog,
    private readonly directory: AccountDirectory,
    private readonly calls: ObjectCalls,
    private readonly ownership: Ownership,
  ) {}

  async resolve(call: Call): Promise<RoutedRequest> {
    const { request: incoming } = call;
    const name = incoming.pathId;
    const provider = this.permitted(call, name);
    const segments = segmentsOf(incoming.url);
    await this.ownership.pinTo(call, [...new Set(segments.map(decodeURIComponent))]);
    const body = await call.readBody();
    call.received(body);
    const method = incoming.method as HttpCall['method'];
    const query = new URLSearchParams([...queryOf(call.request)].filter(([key]) => key !== 'key')).toString();
    const headers = new Map(
      Object.entries(incoming.headers).flatMap(([key, value]) => (FORWARDED.test(key) ? [[key, String(value)]] : [])),
    );
    const request = unmeteredRequest(`raw/${name}`, () => ({
      route: 'other',
      http: { method, path: `/${segments.join('/')}`, query },
      body,
      headers,
      relayedHeaders: RELAYED,
      reading: () => ({ as: 'bytes', usage: undefined }),
      readResponse: (response) => ({ body: response, usage: undefined }),
    }));
    const route = this.calls.routeTo(provider, request.model, [], false);
    call.acceptUnmetered(request, route);
    call.record.note({ usage_unmeasured: true });
    return { request, route };
  }

  private permitted({ principal, settings }: Call, name: string): ProviderConfig {
    const { providers, models } = this.catalog.current;
    if (!principal.mayCallRaw(name))
      throw forbidden('raw_not_allowed', 'This key has not been granted the raw route of that provider.');
    const provider = providers.find((candidate) => candidate.name === name && candidate.raw);
    if (provider === undefined) {
      const message = `No provider "${name}" has a raw route. Give it "raw: true" in the config.`;
      throw new GatewayError({ kind: 'request', status: 404, code: 'unknown_route', message });
    }
    const providerModels = models.filter(({ targets }) => targets.some((target) => target.provider === provider));
    const [guardrail] = [
      ...settings.guardrails,
      ...principal.guardrails,
      ...providerModels.flatMap(({ guardrails }) => guardrails),
    ];
    const providerBudgets = this.directory.named.providerBudgets.get(name) ?? [];
    checkRawAllowed([...principal.accounts, ...providerBudgets.map(({ owner }) => owner)]);
    if (guardrail !== undefined)
      throw forbidden(
        'raw_not_allowed',
        `A raw call is not allowed, because it could not hold this key to the guardrail "${guardrail}".`,
      );
    return provider;
  }
}

/** Returns the path segments after `/raw/PROVIDER`, still encoded. Throws if they could escape the provider's base URL. */
function segmentsOf(url: string): string[] {
  const segments = (url.split(/[?#]/, 1)[0] as string).split('/').filter(Boolean).slice(2);
  const escapes = (segment: string): boolean =>
    /(?:^|[/\\])\.\.?(?:[/\\;]|$)|%2e|\p{Cc}/iu.test(decodeURIComponent(segment));
  if (url.startsWith('/') && !segments.some((segment) => /[^!-~]/.test(segment) || escapes(segment))) return segments;
  throw invalidRequest('invalid_url', 'The path of a raw call must be percent-encoded, and have no "." or ".." in it.');
}
