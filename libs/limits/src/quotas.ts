import { Injectable } from '@nestjs/common';
import type { Quota } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { GatewayError, formatDuration } from '@sluice/core';
import { CounterStore, NO_USE, type Counter, type CounterReservation, type ActualUse } from './counters/counter';
import { FairLine, type Queued } from './fair-line';

const MINUTE = 60_000;
/** Nothing tells this replica when another gives something back, so it asks again this often. */
const POLL_MS = 100;

/** A target that has declared its provider's quota. */
export interface QuotaTarget {
  readonly id: string;
  readonly quota: Quota;
}

/** A request that wants a share of a quota. */
export interface QuotaRequest extends Queued {
  readonly id: string;
  readonly tokens: number;
}

/** One attempt's share of a quota. */
export interface QuotaPermit {
  readonly targetId: string;
  release(used: ActualUse): void;
}

export interface Wait {
  readonly granted: Promise<QuotaPermit>;
  abort(error: GatewayError): void;
}

interface Waiter extends QuotaRequest {
  readonly targets: readonly QuotaTarget[];
  readonly end: (outcome: QuotaPermit | GatewayError) => void;
}

interface Line {
  readonly waiters: FairLine<Waiter>;
  isMoving: boolean;
  timer: NodeJS.Timeout | undefined;
}

/** Shares out providers' quotas. Requests for which there is no room wait in a fair order, each for several targets at once. */
@Injectable()
export class Quotas {
  queued = 0;
  /** By target id, and only while somebody waits. */
  private readonly lines = new Map<string, Line>();
  private readonly byTenant = new Map<string, Set<Waiter>>();
  private tickets = 0;

  constructor(
    private readonly store: CounterStore,
    private readonly config: ConfigStore,
  ) {}

  /** How many wait on this replica for any of these targets. */
  queuedFor(targetIds: readonly string[]): number {
    return targetIds.reduce((sum, id) => sum + (this.lines.get(id)?.waiters.size ?? 0), 0);
  }

  /** `undefined` if there is no room, or others are waiting for it already. */
  async take(target: QuotaTarget, claimant: QuotaRequest): Promise<QuotaPermit | undefined> {
    if (this.lines.get(target.id)?.waiters.size) return undefined;
    const ticket = this.ticketFor(target, claimant);
    return (await this.store.reserve(ticket)).admitted ? this.toPermit(target, ticket) : undefined;
  }

  /** Waits for the first of these to have room. Fails with a 429 if that takes too long, or the queue is full. */
  wait(targets: readonly QuotaTarget[], claimant: QuotaRequest): Wait {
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
      waiter = { ...claimant, targets, end };
    });
    this.join(waiter);
    if (this.queued > maxQueued) this.greediest().end(busy('queue_full', `the queue is at its limit of ${maxQueued}`));
    // A line that is waiting for room is not helped by being asked again.
    for (const { id } of targets) if (this.lines.get(id)?.timer === undefined) void this.move(id);
    return { granted, abort: waiter.end };
  }

  private join(waiter: Waiter): void {
    this.queued++;
    this.byTenant.set(waiter.tenant, (this.byTenant.get(waiter.tenant) ?? new Set<Waiter>()).add(waiter));
    for (const { id } of waiter.targets) {
      const line = this.lines.get(id) ?? { waiters: new FairLine<Waiter>(), isMoving: false, timer: undefined };
      this.lines.set(id, line);
      line.waiters.add(waiter);
    }
  }

  private leave(waiter: Waiter): void {
    const own = this.byTenant.get(waiter.tenant);
    if (!own?.delete(waiter)) return;
    this.queued--;
    if (own.size === 0) this.byTenant.delete(waiter.tenant);
    for (const { id } of waiter.targets) this.lines.get(id)?.waiters.remove(waiter);
  }

  /** The latest request of the tenant that has most waiting for its weight. A flood thus pushes out only itself. */
  private greediest(): Waiter {
    const share = (waiters: Set<Waiter>): number => waiters.size / (waiters.values().next().value as Waiter).weight;
    const most = [...this.byTenant.values()].reduce((a, b) => (share(b) > share(a) ? b : a));
    return [...most].at(-1) as Waiter;
  }

  /** Gives out a target's room for as long as it has some. */
  private async move(id: string): Promise<void> {
    const line = this.lines.get(id);
    if (line === undefined || line.isMoving) return;
    clearTimeout(line.timer);
    line.timer = undefined;
    line.isMoving = true;
    for (let waiter = line.waiters.next(); waiter !== undefined; waiter = line.waiters.next()) {
      const target = waiter.targets.find((candidate) => candidate.id === id) as QuotaTarget;
      const ticket = this.ticketFor(target, waiter);
      const { admitted, readings } = await this.store.reserve(ticket);
      if (!admitted) {
        line.timer = setTimeout(
          () => void this.move(id),
          Math.min(Math.max(...readings.map(({ waitMs }) => waitMs)), POLL_MS),
        );
        break;
      }
      // It may have left meanwhile, or been served by another target.
      if (this.byTenant.get(waiter.tenant)?.has(waiter)) {
        line.waiters.charge(waiter, target.quota.tpm === undefined ? 1 : waiter.tokens);
        waiter.end(this.toPermit(target, ticket));
      } else await this.store.settle(ticket, NO_USE);
    }
    line.isMoving = false;
    if (line.timer === undefined) this.lines.delete(id);
  }

  private toPermit({ id }: QuotaTarget, ticket: CounterReservation): QuotaPermit {
    return {
      targetId: id,
      release: (used) => void Promise.resolve(this.store.settle(ticket, used)).then(() => this.move(id)),
    };
  }

  private ticketFor({ id, quota }: QuotaTarget, claimant: QuotaRequest): CounterReservation {
    const group = `target:${id}`;
    const counter = (name: keyof Quota, kind: Counter['kind'], unit: Counter['unit']): Counter[] =>
      quota[name] === undefined ? [] : [{ id: `${group}:${name}`, kind, unit, limit: quota[name], windowMs: MINUTE }];
    const counters = [
      ...counter('rpm', 'pace', 'requests'),
      ...counter('tpm', 'pace', 'tokens'),
      ...counter('maxConcurrent', 'slots', 'requests'),
    ];
    return { id: `${claimant.id}:${++this.tickets}`, group, counters, tokens: claimant.tokens };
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
