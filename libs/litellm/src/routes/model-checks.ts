import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import { GatewayError } from '@sluice/core';
import { InternalCalls } from '@sluice/inference';
import { Router, unknownModel } from '@sluice/routing';
import type { Listing } from '../deployments/deployment-index';
import { ModelInfo } from './model-info';

const AT_ONCE = 8;

interface Verdict {
  readonly list: 'healthy' | 'unhealthy' | 'unchecked';
  readonly endpoint: object;
}

/** Calls each deployment once for `/health`. The calls are the caller's, held to its limits and put in the ledger. */
@Injectable()
export class ModelChecks {
  constructor(
    private readonly models: ModelInfo,
    private readonly router: Router,
    private readonly calls: InternalCalls,
  ) {}

  async run(incoming: IncomingMessage, caller: Principal, model: unknown, id: unknown): Promise<object> {
    const waiting = this.models
      .groups(caller)
      .filter(({ name, isAlias }) => (model === undefined ? !isAlias : name === model))
      .flatMap(({ listings }) => listings.filter((listing) => (id ?? listing.id) === listing.id));
    if (waiting.length === 0 && typeof (model ?? id) === 'string')
      throw unknownModel(((model ?? id) as string).slice(0, 200));
    const verdicts: Verdict[] = [];
    const queue = waiting.entries();
    const work = async (): Promise<void> => {
      for (const [i, listing] of queue)
        if (!incoming.socket.destroyed) verdicts[i] = await this.check(incoming, caller, listing);
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    const of = (list: Verdict['list']): object[] => verdicts.flatMap((one) => (one.list === list ? one.endpoint : []));
    const [healthy, unhealthy] = [of('healthy'), of('unhealthy')];
    return {
      healthy_endpoints: healthy,
      unhealthy_endpoints: unhealthy,
      healthy_count: healthy.length,
      unhealthy_count: unhealthy.length,
      unchecked_endpoints: of('unchecked'),
    };
  }

  private async check(incoming: IncomingMessage, caller: Principal, listing: Listing): Promise<Verdict> {
    const { model, info, id } = listing;
    const endpoint = { ...this.models.params(listing), model_id: id };
    const route = model.name.includes('*') ? undefined : this.router.find(model.name);
    const target = route?.targets.find(({ config }) => config === listing.target);
    if (route === undefined || target === undefined || !/^(?:chat|responses|embedding)$/.test(info.mode))
      return { list: 'unchecked', endpoint };
    try {
      await this.calls.probe(
        incoming.headers,
        caller,
        model.name,
        this.router.only(route, target),
        info.mode === 'embedding',
      );
      return { list: 'healthy', endpoint };
    } catch (thrown) {
      const { message, detail } = GatewayError.from(thrown);
      return {
        list: 'unhealthy',
        endpoint: { ...endpoint, error: detail ? `${message} It said: ${detail}` : message },
      };
    }
  }
}
