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
import { SharedReservation } from './shared-record';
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
  private backlog: Settlement[] = [];
  private catchingUp = false;

  constructor(
    private readonly valkey: Valkey,
    private readonly local: MemoryCounters,
  ) {
    super();
    this.shared = new ValkeyCounters(valkey, (settlement) => this.defer(settlement));
    valkey.recovered.subscribe(() => void this.catchUp());
    setInterval(() => void this.catchUp(), LEASE_MS / 3).unref();
  }

  /** True if one reservation's counters must all be in the same group. */
  get isSharded(): boolean {
    return this.valkey.isSharded;
  }

  /** Valkey is queried only if the last totals that this replica saw leave no room, since they may be stale. */
  check(reservation: CounterReservation): Verdict | Promise<Verdict> {
    const known = this.local.check(reservation);
    if (known.admitted || !this.valkey.isUp) return known;
    return this.shared.reserve(new SharedReservation(reservation), 'check').then((verdict) => verdict ?? known);
  }

  async reserve(wanted: CounterReservation): Promise<Verdict> {
    const reservation = new SharedReservation(wanted);
    const wasSent = this.valkey.isUp;
    let verdict = wasSent ? await this.shared.reserve(reservation) : undefined;
    if (verdict !== undefined) this.local.mirror(wanted, verdict);
    else if ((verdict = this.local.reserve(wanted)).admitted) this.shared.hold(reservation);
    // Valkey may have admitted the reservation even though its reply was lost.
    else if (wasSent) this.defer({ reservation, used: NO_USE, endedAt: performance.now() });
    if (verdict.admitted) wanted.shared = reservation;
    return verdict;
  }

  settle(wanted: CounterReservation, used: ActualUse): Promise<void> | void {
    const reservation = wanted.shared as SharedReservation | undefined;
    if (reservation === undefined) return;
    wanted.shared = undefined;
    this.local.settle(wanted, used);
    if (this.valkey.isUp) return this.shared.settle({ reservation, used });
    this.shared.release(reservation);
    this.defer({ reservation, used, endedAt: performance.now() });
  }

  async freeSlots(wanted: CounterReservation): Promise<void> {
    this.local.freeSlots(wanted);
    if (wanted.shared !== undefined) await this.shared.freeSlots(wanted.shared as SharedReservation);
  }

  /** An edit that Valkey misses is not queued, since daily windows are compared with the ledger when it recovers. */
  async edit(group: string, window: Counter, edit: WindowEdit): Promise<void> {
    this.local.edit(group, window, edit);
    if (this.valkey.isUp) await this.shared.edit(group, window, edit);
  }

  private defer(settlement: Settlement): void {
    if (this.backlog.push(settlement) > MAX_BACKLOG) {
      this.backlog = this.backlog.slice(MAX_BACKLOG / 10);
      logger.warn(
        `Valkey has been down so long that ${MAX_BACKLOG / 10} requests will not count towards shared limits.`,
      );
    }
    if (this.valkey.isUp) void this.catchUp();
  }

  /** Sends what Valkey has missed, and renews the leases of open requests. An outage leaves the rest for next time. */
  private async catchUp(): Promise<void> {
    if (this.catchingUp || !this.valkey.isUp) return;
    this.catchingUp = true;
    await this.shared.renew();
    while (this.valkey.isUp && this.backlog.length > 0)
      await Promise.all(this.backlog.splice(0, BATCH).map((late) => this.shared.settle(late)));
    this.catchingUp = false;
  }
}
