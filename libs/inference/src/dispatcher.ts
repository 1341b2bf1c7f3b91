import { Injectable } from '@nestjs/common';
import { GatewayError, type ByteList, type NanoUsd } from '@sluice/core';
import { applyEdits, type ClientRequest } from '@sluice/dialects';
import { Quotas } from '@sluice/limits';
import { ConversationMemory } from '@sluice/memory';
import { Providers } from '@sluice/providers';
import { Router, type Lease, type Target } from '@sluice/routing';
import { Admitter } from './admitter';
import { Attempt } from './attempt';
import { AttemptFacts } from './attempt-facts';
import type { Exchange } from './exchange';
import { QuotaGate } from './quota-gate';
import { withTokenCap } from './reservation';
import { StatePins } from './state-pins';
import { TokenCounts } from './token-counts';
import type { Answer, Work } from './work';

/** Gets an admitted request its answer, from whichever target the router leads to. */
@Injectable()
export class Dispatcher {
  constructor(
    private readonly router: Router,
    private readonly providers: Providers,
    private readonly admitter: Admitter,
    private readonly quotas: Quotas,
    private readonly memory: ConversationMemory,
    private readonly pins: StatePins,
    private readonly counts: TokenCounts,
  ) {}

  /** Gives what is left to send. */
  async run(exchange: Exchange, work: Work): Promise<Answer> {
    const { request, route } = work;
    const pin = request.state && (await this.pins.find(request.state, route, exchange));
    exchange.issuer ??= pin?.issuer?.target;
    const gate = new QuotaGate(this.quotas, exchange);
    /** What each target needs that other requests' reservations have kept this one from. */
    let uncovered: Map<Target, NanoUsd> | undefined;
    const attempt = (lease: Lease): Promise<Answer> => {
      const { target } = lease;
      pin?.check(target);
      if (exchange.keeper !== undefined && exchange.keeper !== target.config.provider.name)
        throw keptElsewhere(exchange.keeper);
      const facts = new AttemptFacts(exchange, lease, this.providers.get(target.config.provider), this.memory);
      const fitted = target.config.edits === undefined ? request : edited(exchange, work, target);
      const reservation = (exchange.reservation = this.admitter.reservationAt(exchange, fitted, target));
      const call = (): Promise<Answer> => {
        const cap = reservation?.tokenCap;
        const sent = cap === undefined ? fitted : withTokenCap(exchange, work, fitted, target, cap);
        return new Attempt(exchange, sent, lease, facts).run();
      };
      if (exchange.record.endpoint === 'count_tokens')
        return this.counts.orEstimate(call, exchange, work.text?.body as ByteList);
      if (exchange.incidental) return call();
      const gated = (): Promise<Answer> => (target.config.quota === undefined ? call() : gate.through(target, call));
      const covered = reservation && this.admitter.cover(exchange, reservation.cost);
      if (reservation === undefined || covered === undefined) return gated();
      return covered.then(gated, (error: unknown) => {
        (uncovered ??= new Map()).set(target, reservation.cost);
        throw error;
      });
    };
    const queue = async (targets: readonly Target[]): Promise<Target> => {
      const atQuota = targets.filter((target) => !uncovered?.has(target));
      if (atQuota.length > 0) return gate.queue(atQuota);
      const target = targets[0] as Target;
      await this.admitter.waitToCover(exchange, uncovered?.get(target) as NanoUsd);
      uncovered?.delete(target);
      return target;
    };
    try {
      return await this.router.run(route, exchange, attempt, { queue });
    } finally {
      gate.close();
    }
  }
}

function edited({ record }: Exchange, { request, text }: Work, { config }: Target): ClientRequest {
  const edits = config.edits?.get(record.endpoint);
  const body = edits && request.body && applyEdits(request.body, edits);
  return body && text ? text.scan(body) : request;
}

function keptElsewhere(provider: string): GatewayError {
  const message = `The request refers to something that the provider "${provider}" keeps, and this model does not lead there.`;
  return new GatewayError({ kind: 'unsuited', status: 400, code: 'unknown_provider_state', message });
}
