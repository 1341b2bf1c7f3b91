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
import type { MemoryCounters } from './memory-counters';
import { ValkeyCounters, type Settlement } from './valkey-counters';

/** The most settlements queued while Valkey is down. Beyond this the oldest are dropped, as they matter least. */
const MAX_BACKLOG = 100_000;
const BATCH = 100;

const logger = new Logger('limits');

/**
 * Counters that replicas share through Valkey. While Valkey is down, each replica continues locally from the last
 * totals that it saw, and afterwards reports what it admitted.
 */
export class SharedCounters extends CounterStore {
  readonly isShared = true;
  private readonly shared: ValkeyCounters;
  private readonly open = new Map<string, Omit<Settlement, 'used'>>();
  private backlog: (Settlement & { readonly endedAt: number })[] = [];
  private catchingUp = false;

  constructor(
    private readonly valkey: Valkey,
    private readonly local: MemoryCounters,
  ) {
    super();
    this.shared = new ValkeyCounters(valkey);
    valkey.recovered.subscribe(() => void this.catchUp());
    setInterval(() => void this.catchUp(), LEASE_MS / 3).unref();
  }

  /** Valkey is queried only if the last totals that this replica saw leave no room, since they may be stale. */
  check(reservation: CounterReservation): Verdict | Promise<Verdict> {
    const known = this.local.check(reservation);
    return known.admitted || !this.valkey.isUp ? known : this.shared.reserve(reservation, 'check').catch(() => known);
  }

  async reserve(reservation: CounterReservation): Promise<Verdict> {
    const wasSent = this.valkey.isUp;
    const sharedVerdict = wasSent ? await this.shared.reserve(reservation).catch(() => undefined) : undefined;
    if (sharedVerdict !== undefined) this.local.mirror(reservation, sharedVerdict);
    const verdict = sharedVerdict ?? this.local.reserve(reservation);
    if (verdict.admitted) this.open.set(reservation.id, { reservation: reservation, takenAt: sharedVerdict?.at });
    // Valkey may have admitted the reservation even though its reply was lost.
    else if (wasSent && sharedVerdict === undefined)
      this.defer({ reservation: reservation, used: NO_USE, takenAt: undefined });
    return verdict;
  }

  async settle(reservation: CounterReservation, used: ActualUse): Promise<void> {
    const held = this.open.get(reservation.id);
    if (held === undefined) return;
    this.open.delete(reservation.id);
    this.local.settle(reservation, used);
    const settlement = { ...held, used };
    if (!this.valkey.isUp) this.defer(settlement);
    else await this.shared.settle(settlement).catch(() => this.defer(settlement));
  }

  async freeSlots(reservation: CounterReservation): Promise<void> {
    this.local.freeSlots(reservation);
    if (this.valkey.isUp) await this.shared.freeSlots(reservation).catch(() => undefined);
  }

  /** An edit that Valkey misses is not queued, since daily windows are compared with the ledger when it recovers. */
  async edit(group: string, window: Counter, edit: WindowEdit): Promise<void> {
    this.local.edit(group, window, edit);
    if (this.valkey.isUp) await this.shared.edit(group, window, edit).catch(() => undefined);
  }

  private defer(settlement: Settlement): void {
    if (this.backlog.push({ ...settlement, endedAt: performance.now() }) <= MAX_BACKLOG) return;
    this.backlog = this.backlog.slice(MAX_BACKLOG / 10);
    logger.warn(`Valkey has been down so long that ${MAX_BACKLOG / 10} requests will not count towards shared limits.`);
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
    const leased = [...this.open.values()].filter(({ reservation: reservation }) =>
      reservation.counters.some(({ kind }) => kind === 'slots' || kind === 'budget'),
    );
    while (this.valkey.isUp && leased.length > 0) {
      await Promise.allSettled(
        leased.splice(0, BATCH).map(({ reservation: reservation }) => this.shared.renew(reservation)),
      );
    }
    this.catchingUp = false;
  }
}
