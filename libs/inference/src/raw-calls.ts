import { Injectable } from '@nestjs/common';
import { forbidden } from '@sluice/auth';
import { ConfigStore, type ProviderConfig } from '@sluice/config';
import { GatewayError, invalidRequest } from '@sluice/core';
import type { HttpCall } from '@sluice/dialects';
import type { Exchange } from './exchange';
import { ObjectCalls, queryOf, wordless } from './objects/object-calls';
import { Ownership } from './objects/ownership';
import type { Work } from './work';

/** Any others could choose the account that is billed, or hold the client's key to the gateway. */
const FORWARDED = /^(?:content-type|accept|idempotency-key|openai-beta|anthropic-(?:version|beta))$/;
const RELAYED = /^(?:content-disposition)$/;

/** Any route of a provider, unread. Nothing about such a call can be checked or priced, so it is only for keys that have nothing to be held to. */
@Injectable()
export class RawCalls {
  constructor(
    private readonly config: ConfigStore,
    private readonly calls: ObjectCalls,
    private readonly ownership: Ownership,
  ) {}

  async open(exchange: Exchange, name: string): Promise<Work> {
    const { incoming } = exchange;
    const provider = this.permitted(exchange, name);
    const segments = segmentsOf(incoming.url ?? '');
    await this.ownership.pinTo(exchange, [...new Set(segments.map(decodeURIComponent))]);
    const body = await exchange.readBody();
    exchange.received(body);
    const method = incoming.method as HttpCall['method'];
    const query = new URLSearchParams([...queryOf(exchange)].filter(([key]) => key !== 'key')).toString();
    const headers = new Map(
      Object.entries(incoming.headers).flatMap(([key, value]) => (FORWARDED.test(key) ? [[key, String(value)]] : [])),
    );
    const request = wordless(`raw/${name}`, () => ({
      route: 'other',
      http: { method, path: `/${segments.join('/')}`, query },
      body,
      headers,
      relayedHeaders: RELAYED,
      reading: () => ({ as: 'bytes', usage: undefined }),
      readAnswer: (answer) => ({ body: answer, usage: undefined }),
    }));
    const route = this.calls.routeTo(provider, request.model, [], false);
    exchange.acceptFree(request, route);
    exchange.record.note({ usage_unmeasured: true });
    return { request, route };
  }

  private permitted({ caller }: Exchange, name: string): ProviderConfig {
    const { providers, models, settings } = this.config.current;
    if (!caller.mayCallRaw(name))
      throw forbidden('raw_not_allowed', 'This key has not been granted the raw route of that provider.');
    const provider = providers.find((candidate) => candidate.name === name && candidate.raw);
    if (provider === undefined) {
      const message = `No provider "${name}" has a raw route. Give it "raw: true" in the config.`;
      throw new GatewayError({ kind: 'request', status: 404, code: 'unknown_route', message });
    }
    const there = models.filter(({ targets }) => targets.some((target) => target.provider === provider));
    const [guardrail] = [
      ...settings.guardrails,
      ...caller.guardrails,
      ...there.flatMap(({ guardrails }) => guardrails),
    ];
    const bound = caller.isRestricted
      ? 'its list of models'
      : caller.budgets.length > 0
        ? 'its budget'
        : guardrail && `the guardrail "${guardrail}"`;
    if (bound !== undefined) throw forbidden('raw_not_allowed', `A raw call could not hold this key to ${bound}.`);
    return provider;
  }
}

/** What follows `/raw/PROVIDER`, still encoded. Throws if it could lead out from under the provider's base URL. */
function segmentsOf(url: string): string[] {
  const segments = (url.split(/[?#]/, 1)[0] as string).split('/').filter(Boolean).slice(2);
  const escapes = (segment: string): boolean =>
    /(?:^|[/\\])\.\.?(?:[/\\;]|$)|%2e|\p{Cc}/iu.test(decodeURIComponent(segment));
  if (url.startsWith('/') && !segments.some((segment) => /[^!-~]/.test(segment) || escapes(segment))) return segments;
  throw invalidRequest('invalid_url', 'The path of a raw call must be percent-encoded, and have no "." or ".." in it.');
}
