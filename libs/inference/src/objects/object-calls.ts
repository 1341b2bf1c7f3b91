import { Injectable } from '@nestjs/common';
import { ConfigStore, type ProviderConfig } from '@sluice/config';
import { ByteList, GatewayError, invalidRequest, malformedAnswer } from '@sluice/core';
import {
  readJsonAnswer,
  type AttemptContext,
  type CallPlan,
  type ClientRequest,
  type HttpCall,
} from '@sluice/dialects';
import { Objects, type ObjectRow } from '@sluice/provider-objects';
import { Router, type Route } from '@sluice/routing';
import type { Exchange } from '../exchange';
import type { LocalWork, Work } from '../work';
import { Ownership } from './ownership';

const MAX_PAGE = 10_000;

/** What the routes for files, batches and stored responses share. None uses tokens, and none needs budget, so that work can always be fetched or stopped. */
@Injectable()
export class ObjectCalls {
  constructor(
    private readonly config: ConfigStore,
    private readonly router: Router,
    private readonly objects: Objects,
    private readonly ownership: Ownership,
  ) {}

  /** A call about one object, to the provider that has it. `extra` adds to the plan. */
  about(exchange: Exchange, row: ObjectRow, http: HttpCall, extra?: Pick<CallPlan, 'reading'>): Work {
    const model = this.router.find(row.model)?.config;
    const route = this.routeTo(
      this.providerOf(row),
      model?.name ?? exchange.record.endpoint,
      model?.guardrails,
      http.method === 'GET',
    );
    const request = wordless(row.model, (context) => ({
      route: 'other',
      http,
      body: new ByteList(),
      readAnswer: (body) => readObject(body, context),
      ...extra,
    }));
    exchange.acceptFree(request, route);
    return { request, route };
  }

  /** A way to one provider that no configured model gives. */
  routeTo(provider: ProviderConfig, name: string, guardrails: readonly string[] | undefined, mayRetry: boolean): Route {
    const { settings } = this.config.current;
    return this.router.direct(provider, name, guardrails ?? settings.guardrails, mayRetry ? settings.maxAttempts : 1);
  }

  /** From the gateway's own register, since a provider's list has every tenant's. */
  list(exchange: Exchange, kind: 'file' | 'batch', defaultLimit: number): LocalWork {
    const query = queryOf(exchange);
    const [limit, order, after] = [
      Number(query.get('limit') ?? defaultLimit),
      query.get('order') ?? 'desc',
      query.get('after'),
    ];
    if (!Number.isInteger(limit) || limit < 1 || limit > MAX_PAGE)
      throw invalidRequest('invalid_value', `"limit" must be a whole number from 1 to ${MAX_PAGE}.`, 'limit');
    if (order !== 'asc' && order !== 'desc')
      throw invalidRequest('invalid_value', '"order" must be asc or desc.', 'order');
    const { tenant } = exchange.caller;
    const purpose = query.get('purpose')?.replaceAll('\0', '');
    exchange.acceptFree({ model: exchange.record.endpoint });
    const answer = async (): Promise<ByteList> => {
      // It may have been deleted since the page before.
      const from =
        after === null
          ? undefined
          : ((await this.objects.own(tenant, kind, after)) ??
            (await this.ownership.own(exchange, kind, after, 'after')));
      const rows = await this.objects.list({
        tenant,
        kind,
        purpose,
        after: from,
        ascending: order === 'asc',
        limit: limit + 1,
      });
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
    return { answer };
  }

  private providerOf({ kind, id, provider: name }: ObjectRow): ProviderConfig {
    const provider = this.config.current.providers.find((candidate) => candidate.name === name);
    if (provider !== undefined) return provider;
    const message = `The ${kind} "${id}" is kept at the provider "${name}", which is not in the gateway's config.`;
    throw new GatewayError({ kind: 'misconfigured', status: 502, code: 'provider_removed', message });
  }
}

/** A request that uses no tokens. */
export function wordless(
  model: string,
  plan: (context: AttemptContext, upstreamModel: string, platform: string) => CallPlan,
): ClientRequest {
  return {
    model,
    estimatedInputTokens: 0,
    stream: false,
    outputCap: 0,
    endUser: undefined,
    plan: (destination, context) => plan(context, destination.model, destination.platform),
  };
}

/** `made` is told its id, if it must have one. */
export function readObject(
  body: ByteList,
  context: AttemptContext,
  made?: (id: string) => void,
): ReturnType<CallPlan['readAnswer']> {
  return readJsonAnswer(body, context, ({ id, data }) => {
    const isGood = typeof id === 'string' ? /^[!-~]{1,256}$/.test(id) : made === undefined && Array.isArray(data);
    if (!isGood) throw malformedAnswer('has no id');
    made?.(id as string);
    return undefined;
  });
}

export function queryOf({ incoming: { url = '' } }: Exchange): URLSearchParams {
  return new URLSearchParams(url.includes('?') ? url.slice(url.indexOf('?')) : '');
}
