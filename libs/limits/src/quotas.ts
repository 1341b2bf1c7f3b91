import { Injectable } from '@nestjs/common';
import type { Quota } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { GatewayError, formatDuration } from '@sluice/core';
import {
  MINUTE,
  CounterStore,
  NO_USE,
  type Counter,
  type CounterReservation,
  type ActualUse,
} from './counters/counter';
import { FairQueue, type Queued } from './fair-queue';

/** A replica is not notified when another releases part of a quota, so it polls at this interval. */
const POLL_MS = 100;

/** A target whose provider quota is configured. */
export interface QuotaTarget {
  readonly id: string;
  readonly quota: Quota;
}

/** A request that needs a permit under a quota. */
export interface QuotaRequest extends Queued {
  readonly tokens: number;
}

/** An attempt's share of a quota. */
export interface QuotaPermit {
  readonly targetId: string;
  release(used: ActualUse): void;
}

export interface QuotaWait {
  readonly granted: Promise<QuotaPermit>;
  abort(error: GatewayError): void;
}

interface Waiter extends QuotaRequest {
  readonly targets: readonly QuotaTarget[];
  readonly end: (outcome: QuotaPermit | GatewayError) => void;
}

interface Queue {
  readonly waiters: FairQueue<Waiter>;
  isAdvancing: boolean;
  timer: NodeJS.Timeout | undefined;
}

/**
 * Grants permits under providers' quotas. A request that does not fit waits in a fair queue, and can wait for several
 * targets at once.
 */
@Injectable()
export class Quotas {
  queued = 0;
  /** The queues by target id. A queue exists only while requests are waiting in it. */
  private readonly queues = new Map<string, Queue>();
  private readonly byTenant = new Map<string, Set<Waiter>>();

  constructor(
    private readonly store: CounterStore,
    private readonly config: ConfigStore,
  ) {}

  /** Returns the total length of these targets' queues on this replica. */
  queuedFor(targetIds: readonly string[]): number {
    return targetIds.reduce((sum, id) => sum + (this.queues.get(id)?.waiters.size ?? 0), 0);
  }

  /** Returns a permit, or `undefined` if the quota has no room or other requests are already waiting for it. */
  async take(target: QuotaTarget, request: QuotaRequest): Promise<QuotaPermit | undefined> {
    if (this.queues.get(target.id)?.waiters.size) return undefined;
    const reservation = this.reservationFor(target, request);
    return (await this.store.reserve(reservation)).admitted ? this.toPermit(target, reservation) : undefined;
  }

  /** Waits for a permit from whichever target first has room. Fails with a 429 on a timeout or a full queue. */
  wait(targets: readonly QuotaTarget[], request: QuotaRequest): QuotaWait {
    const { queueTimeout, maxQueued } = this.config.current.settings;
    let waiter!: Waiter;
    const granted = new Promise<QuotaPermit>((resolve, reject) => {
      const timer = setTimeout(
        () => waiter.end(busy('queue_timeout', `none had room within ${formatDuration(queueTimeout)}`)),
        queueTimeout,
      );
      const end = (outcome: QuotaPermit | GatewayError): void => {
        clearTimeout(timer);
        this.leave(waiter);
        if (outcome instanceof GatewayError) reject(outcome);
        else resolve(outcome);
      };
      waiter = { ...request, targets, end };
    });
    this.join(waiter);
    if (this.queued > maxQueued)
      this.evictionCandidate().end(busy('queue_full', `the queue is at its limit of ${maxQueued}`));
    // A queue that has a timer is already waiting for room, so retrying it now would not help.
    for (const { id } of targets) if (this.queues.get(id)?.timer === undefined) void this.advance(id);
    return { granted, abort: waiter.end };
  }

  private join(waiter: Waiter): void {
    this.queued++;
    this.byTenant.set(waiter.tenant, (this.byTenant.get(waiter.tenant) ?? new Set<Waiter>()).add(waiter));
    for (const { id } of waiter.targets) {
      const queue = this.queues.get(id) ?? { waiters: new FairQueue<Waiter>(), isAdvancing: false, timer: undefined };
      this.queues.set(id, queue);
      queue.waiters.add(waiter);
    }
  }

  private leave(waiter: Waiter): void {
    const own = this.byTenant.get(waiter.tenant);
    if (!own?.delete(waiter)) return;
    this.queued--;
    if (own.size === 0) this.byTenant.delete(waiter.tenant);
    for (const { id } of waiter.targets) this.queues.get(id)?.waiters.remove(waiter);
  }

  /**
   * Returns the newest request of the tenant with the most requests queued for its weight, so that a tenant which
   * floods the queue evicts only its own requests.
   */
  private evictionCandidate(): Waiter {
    const share = (waiters: Set<Waiter>): number => waiters.size / (waiters.values().next().value as Waiter).weight;
    const most = [...this.byTenant.values()].reduce((a, b) => (share(b) > share(a) ? b : a));
    return [...most].at(-1) as Waiter;
  }

  /** Grants permits to a target's waiting requests for as long as its quota has room. */
  private async advance(id: string): Promise<void> {
    const queue = this.queues.get(id);
    if (queue === undefined || queue.isAdvancing) return;
    clearTimeout(queue.timer);
    queue.timer = undefined;
    queue.isAdvancing = true;
    for (let waiter = queue.waiters.next(); waiter !== undefined; waiter = queue.waiters.next()) {
      const target = waiter.targets.find((candidate) => candidate.id === id) as QuotaTarget;
      const reservation = this.reservationFor(target, waiter);
      const { admitted, readings } = await this.store.reserve(reservation);
      if (!admitted) {
        queue.timer = setTimeout(
          () => void this.advance(id),
          Math.min(Math.max(...readings.map(({ waitMs }) => waitMs)), POLL_MS),
        );
        break;
      }
      // The request may have left the queue meanwhile, or have been granted a permit by another target.
      if (this.byTenant.get(waiter.tenant)?.has(waiter)) {
        queue.waiters.charge(waiter, target.quota.tpm === undefined ? 1 : waiter.tokens);
        waiter.end(this.toPermit(target, reservation));
      } else await this.store.settle(reservation, NO_USE);
    }
    queue.isAdvancing = false;
    if (queue.timer === undefined) this.queues.delete(id);
  }

  private toPermit({ id }: QuotaTarget, reservation: CounterReservation): QuotaPermit {
    return {
      targetId: id,
      release: (used) => void Promise.resolve(this.store.settle(reservation, used)).then(() => this.advance(id)),
    };
  }

  private reservationFor({ id, quota }: QuotaTarget, request: QuotaRequest): CounterReservation {
    const group = `target:${id}`;
    const counter = (code: number, name: keyof Quota, kind: Counter['kind'], unit: Counter['unit']): Counter[] =>
      quota[name] === undefined ? [] : [{ owner: group, code, kind, unit, limit: quota[name], windowMs: MINUTE }];
    const counters = [
      ...counter(1, 'rpm', 'pace', 'requests'),
      ...counter(2, 'tpm', 'pace', 'tokens'),
      ...counter(3, 'maxConcurrent', 'slots', 'requests'),
    ];
    return { group, counters, tokens: request.tokens };
  }
}

function busy(code: string, why: string): GatewayError {
  const message = `Every target of this model is at its provider's quota, and ${why}. Please try again in 5s.`;
  return new GatewayError({
    kind: 'rate_limit',
    status: 429,
    code,
    message,
    retryAfterMs: 5000,
    statesRetryDelay: true,
  });
}
