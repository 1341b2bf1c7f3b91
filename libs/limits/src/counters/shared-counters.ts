import { performance } from 'node:perf_hooks';
import { Logger } from '@nestjs/common';
import type { Valkey } from '@sluice/storage';
import {
  CounterStore,
  LEASE_MS,
  NO_USE,
  type Counter,
  type CounterReservation,
  type ActualUse,
  type Verdict,
  type WindowEdit,
} from './counter';
import { MemoryCounters } from './memory-counters';
import { ValkeyCounters, type Settlement } from './valkey-counters';

/** Settlements kept for Valkey's return. Beyond this the oldest are lost, as they matter least. */
const MAX_BACKLOG = 100_000;
const BATCH = 100;

const logger = new Logger('limits');

/**
 * Counters that replicas share. While Valkey is away each replica goes on alone from the last totals
 * that it saw, and afterwards tells Valkey what it admitted.
 */
export class SharedCounters extends CounterStore {
  readonly isShared = true;
  private readonly shared: ValkeyCounters;
  private readonly own = new MemoryCounters();
  private readonly open = new Map<string, Omit<Settlement, 'used'>>();
  private backlog: (Settlement & { readonly endedAt: number })[] = [];
  private catchingUp = false;

  constructor(private readonly valkey: Valkey) {
    super();
    this.shared = new ValkeyCounters(valkey);
    valkey.recovered.subscribe(() => void this.catchUp());
    setInterval(() => void this.catchUp(), LEASE_MS / 3).unref();
  }

  /** Valkey is asked only when the last totals that this replica saw leave no room, since they may have aged. */
  check(ticket: CounterReservation): Verdict | Promise<Verdict> {
    const known = this.own.check(ticket);
    return known.admitted || !this.valkey.isUp ? known : this.shared.reserve(ticket, 'check').catch(() => known);
  }

  async reserve(ticket: CounterReservation): Promise<Verdict> {
    const wasAsked = this.valkey.isUp;
    const answer = wasAsked ? await this.shared.reserve(ticket).catch(() => undefined) : undefined;
    if (answer !== undefined) this.own.mirror(ticket, answer);
    const verdict = answer ?? this.own.reserve(ticket);
    if (verdict.admitted) this.open.set(ticket.id, { ticket, takenAt: answer?.at });
    // Valkey may have admitted it without our hearing so.
    else if (wasAsked && answer === undefined) this.defer({ ticket, used: NO_USE, takenAt: undefined });
    return verdict;
  }

  async settle(ticket: CounterReservation, used: ActualUse): Promise<void> {
    const held = this.open.get(ticket.id);
    if (held === undefined) return;
    this.open.delete(ticket.id);
    this.own.settle(ticket, used);
    const settlement = { ...held, used };
    if (!this.valkey.isUp) this.defer(settlement);
    else await this.shared.settle(settlement).catch(() => this.defer(settlement));
  }

  async freeSlots(ticket: CounterReservation): Promise<void> {
    this.own.freeSlots(ticket);
    if (this.valkey.isUp) await this.shared.freeSlots(ticket).catch(() => undefined);
  }

  /** An edit that Valkey misses is made up for when it is back, since daily windows are then compared with the ledger. */
  async edit(group: string, window: Counter, edit: WindowEdit): Promise<void> {
    this.own.edit(group, window, edit);
    if (this.valkey.isUp) await this.shared.edit(group, window, edit).catch(() => undefined);
  }

  private defer(settlement: Settlement): void {
    if (this.backlog.push({ ...settlement, endedAt: performance.now() }) <= MAX_BACKLOG) return;
    this.backlog = this.backlog.slice(MAX_BACKLOG / 10);
    logger.warn(`Valkey has been away so long that ${MAX_BACKLOG / 10} requests will not count towards shared limits.`);
  }

  /** Sends what Valkey has missed, and renews the leases of open requests. A failure leaves the rest for next time. */
  private async catchUp(): Promise<void> {
    if (this.catchingUp) return;
    this.catchingUp = true;
    while (this.valkey.isUp && this.backlog.length > 0) {
      const batch = this.backlog.splice(0, BATCH);
      const results = await Promise.allSettled(
        batch.map((late) => this.shared.settle(late, Math.max(performance.now() - late.endedAt, 1))),
      );
      const failed = batch.filter((_late, i) => results[i]?.status === 'rejected');
      this.backlog.push(...failed);
      if (failed.length > 0) break;
    }
    const leased = [...this.open.values()].filter(({ ticket }) =>
      ticket.counters.some(({ kind }) => kind === 'slots' || kind === 'budget'),
    );
    while (this.valkey.isUp && leased.length > 0) {
      await Promise.allSettled(leased.splice(0, BATCH).map(({ ticket }) => this.shared.renew(ticket)));
    }
    this.catchingUp = false;
  }
}
