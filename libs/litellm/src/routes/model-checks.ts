import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import { InternalCalls, type ProbeKind } from '@sluice/inference';
import { Router, unknownModel } from '@sluice/routing';
import type { IndexedDeployment } from '../deployments/deployment-index';
import { ModelInfo } from './model-info';

const CONCURRENCY = 8;

const PROBE_KINDS = new Map<string, ProbeKind>([
  ['chat', 'chat'],
  ['responses', 'chat'],
  ['embedding', 'embeddings'],
]);

interface CheckResult {
  readonly list: 'healthy' | 'unhealthy' | 'unchecked';
  readonly endpoint: object;
}

/**
 * Calls each deployment once for `/health`. The calls are made as the requesting principal, so they count against its
 * limits and are recorded in the ledger.
 */
@Injectable()
export class ModelChecks {
  constructor(
    private readonly models: ModelInfo,
    private readonly router: Router,
    private readonly calls: InternalCalls,
  ) {}

  async run(incoming: IncomingMessage, principal: Principal, model: unknown, id: unknown): Promise<object> {
    const toCheck = this.models
      .groups(principal)
      .filter(({ name, isAlias }) => (model === undefined ? !isAlias : name === model))
      .flatMap(({ listings }) => listings.filter((listing) => (id ?? listing.id) === listing.id));
    if (toCheck.length === 0 && typeof (model ?? id) === 'string')
      throw unknownModel(((model ?? id) as string).slice(0, 200));
    const results: CheckResult[] = [];
    const queue = toCheck.entries();
    const work = async (): Promise<void> => {
      for (const [i, listing] of queue)
        if (!incoming.socket.destroyed) results[i] = await this.check(incoming, principal, listing);
    };
    await Promise.all(Array.from({ length: CONCURRENCY }, work));
    const of = (list: CheckResult['list']): object[] =>
      results.flatMap((one) => (one.list === list ? one.endpoint : []));
    const [healthy, unhealthy] = [of('healthy'), of('unhealthy')];
    return {
      healthy_endpoints: healthy,
      unhealthy_endpoints: unhealthy,
      healthy_count: healthy.length,
      unhealthy_count: unhealthy.length,
      unchecked_endpoints: of('unchecked'),
    };
  }

  private async check(
    incoming: IncomingMessage,
    principal: Principal,
    listing: IndexedDeployment,
  ): Promise<CheckResult> {
    const { model, info, id } = listing;
    const endpoint = { ...this.models.params(listing), model_id: id };
    const route = model.name.includes('*') ? undefined : this.router.find(model.name);
    const target = route?.targets.find(({ config }) => config === listing.target);
    const kind = PROBE_KINDS.get(info.mode);
    if (route === undefined || target === undefined || kind === undefined) return { list: 'unchecked', endpoint };
    const { error } = await this.calls.probe(
      incoming.headers,
      principal,
      model.name,
      this.router.only(route, target),
      kind,
    );
    if (error === undefined) return { list: 'healthy', endpoint };
    return { list: 'unhealthy', endpoint: { ...endpoint, error: error.clientMessage } };
  }
}
