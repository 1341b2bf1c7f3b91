import { Injectable } from '@nestjs/common';
import { Catalog, type ProviderConfig } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { ByteList, GatewayError, malformedResponse } from '@sluice/core';
import {
  isObjectId,
  readJsonResponse,
  type AttemptContext,
  type CallPlan,
  type ClientRequest,
  type HttpCall,
} from '@sluice/dialects';
import { ProviderObjects, type ObjectRow } from '@sluice/provider-objects';
import { Router, type Route } from '@sluice/routing';
import type { Call } from '../../call/call';
import { withoutTokens } from '../../call/call-demand';
import type { LocalRequest, RoutedRequest } from '../../call/routed-request';
import { pageOf, queryOf } from '../query';
import { Ownership } from './ownership';

const MAX_PAGE = 10_000;

/**
 * Shared by the routes for files, batches and stored responses. These calls use no tokens and need no budget, so that a
 * client can always fetch or cancel its work.
 */
@Injectable()
export class ObjectCalls {
  constructor(
    private readonly config: ConfigStore,
    private readonly catalog: Catalog,
    private readonly router: Router,
    private readonly objects: ProviderObjects,
    private readonly ownership: Ownership,
  ) {}

  /** Routes a call about one object to the provider that stores it. `extra` adds to the plan. */
  forObject(call: Call, row: ObjectRow, http: HttpCall, extra?: Pick<CallPlan, 'reading'>): RoutedRequest {
    const model = this.router.find(row.model)?.config;
    const route = this.routeTo(
      this.providerOf(row),
      model?.name ?? call.record.endpoint,
      model?.guardrails,
      http.method === 'GET',
    );
    const request = unmeteredRequest(row.model, (context) => ({
      route: 'other',
      http,
      body: new ByteList(),
      readResponse: (body) => readObject(body, context),
      ...extra,
    }));
    call.acceptUnmetered(request, route);
    return { request, route };
  }

  /** Returns a route straight to one provider, without a configured model. */
  routeTo(provider: ProviderConfig, name: string, guardrails: readonly string[] | undefined, mayRetry: boolean): Route {
    const { settings } = this.config.current;
    return this.router.direct(provider, name, guardrails ?? settings.guardrails, mayRetry ? settings.maxAttempts : 1);
  }

  /** Lists objects from the gateway's own records, because a provider's list would show every tenant's objects. */
  list(call: Call, kind: 'file' | 'batch', defaultLimit: number): LocalRequest {
    const query = queryOf(call.request);
    const { limit, ascending, after } = pageOf(query, defaultLimit, MAX_PAGE);
    const tenant = call.principal.ownerId;
    const purpose = query.get('purpose')?.replaceAll('\0', '');
    call.acceptUnmetered({ model: call.record.endpoint });
    const respond = async (): Promise<ByteList> => {
      // The `after` object may have been deleted since the previous page.
      const from =
        after === undefined
          ? undefined
          : ((await this.objects.own(tenant, kind, after)) ?? (await this.ownership.own(call, kind, after, 'after')));
      const rows = await this.objects.list({ tenant, kind, purpose, after: from, ascending, limit: limit + 1 });
      const page = rows.slice(0, limit);
      const ends = JSON.stringify({
        first_id: page[0]?.id ?? null,
        last_id: page.at(-1)?.id ?? null,
        has_more: rows.length > limit,
      });
      return ByteList.of(
        Buffer.from(`{"object":"list","data":[${page.map(({ snapshot }) => snapshot).join()}],${ends.slice(1)}`),
      );
    };
    return { respond };
  }

  private providerOf({ kind, id, provider: name }: ObjectRow): ProviderConfig {
    const provider = this.catalog.current.providers.find((candidate) => candidate.name === name);
    if (provider !== undefined) return provider;
    const message = `The ${kind} "${id}" is kept at the provider "${name}", which is not in the gateway's config.`;
    throw new GatewayError({ kind: 'misconfigured', status: 502, code: 'provider_removed', message });
  }
}

/** Returns a request that uses no tokens. */
export function unmeteredRequest(
  model: string,
  plan: (context: AttemptContext, upstreamModel: string, platform: string) => CallPlan,
): ClientRequest {
  return {
    ...withoutTokens(model),
    plan: (destination, context) => plan(context, destination.model, destination.platform),
  };
}

/** Checks a provider's response about an object. If `onCreated` is given, the response must have an id to pass to it. */
export function readObject(
  body: ByteList,
  context: AttemptContext,
  onCreated?: (id: string) => void,
): ReturnType<CallPlan['readResponse']> {
  return readJsonResponse(body, context, ({ id, data }) => {
    const isGood = typeof id === 'string' ? isObjectId(id) : onCreated === undefined && Array.isArray(data);
    if (!isGood) throw malformedResponse('has no id');
    onCreated?.(id as string);
    return undefined;
  });
}
