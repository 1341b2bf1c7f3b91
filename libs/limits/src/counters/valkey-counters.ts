import { performance } from 'node:perf_hooks';
import type { Valkey } from '@sluice/storage';
import { BatchQueues } from './batch-queues';
import {
  amountOf,
  recordKey,
  reservedAmountOf,
  type ActualUse,
  type Counter,
  type SharedReservation,
  type Verdict,
  type WindowEdit,
} from './counter';
import type { CounterBatch, VerdictPosition } from './counter-batch';
import { CHANGE_CODES } from './counters.lua';
import { Holdings, isLeased } from './holdings';

export interface Settlement {
  readonly reservation: SharedReservation;
  readonly used: ActualUse;
  /** For a settlement that Valkey missed, when its request ended, by `performance.now`. */
  readonly endedAt?: number;
}

/** Counters in Valkey or Redis. No method rejects, and no change is made twice. */
export class ValkeyCounters {
  private readonly queues: BatchQueues;
  private readonly holdings = new Holdings();

  /** `onMissed` is given each settlement that is known not to have reached Valkey, so that it can be sent again. */
  constructor(
    valkey: Valkey,
    private readonly onMissed: (settlement: Settlement) => void,
    clock?: () => number,
  ) {
    this.queues = new BatchQueues(valkey, clock);
  }

  /** Returns `undefined` if Valkey gave no verdict. It may have admitted the reservation even so. */
  reserve(reservation: SharedReservation, action: 'reserve' | 'check' = 'reserve'): Promise<Verdict | undefined> {
    const { wanted } = reservation;
    let position: VerdictPosition;
    return new Promise((resolve) =>
      this.queues.add(wanted.group, {
        write: (batch) => void (position = batch.reserve(reservation, action === 'check')),
        end: (reply) => {
          if (reply === undefined) return resolve(undefined);
          const admitted = reply.isAdmitted(position);
          if (admitted && action === 'reserve') {
            reservation.takenAt = reply.time;
            this.hold(reservation);
          }
          resolve({ admitted, readings: reply.readings(position, wanted.counters) });
        },
        resolve: (receipt) => void (reservation.takenAt = receipt?.isAdmitted(position) ? receipt.time : undefined),
      }),
    );
  }

  /** Counts a reservation that this replica admitted alone among those that it holds. `renew` tells Valkey. */
  hold(reservation: SharedReservation): void {
    this.holdings.add(reservation);
  }

  /** Stops counting a reservation among those that this replica holds, without telling Valkey. */
  release(reservation: SharedReservation): void {
    const { held } = reservation;
    for (let i = 0; i < held.length; i++) if (held[i] !== 0) this.holdings.release(reservation, i);
  }

  settle(settlement: Settlement): Promise<void> {
    const { reservation, used } = settlement;
    let { endedAt } = settlement;
    return new Promise((resolve) =>
      this.queues.add(reservation.wanted.group, {
        write: (batch) => this.writeSettlement(batch, settlement),
        end: (reply) => {
          if (reply === undefined) endedAt ??= performance.now();
          this.release(reservation);
          resolve();
        },
        resolve: (receipt) => void (receipt === undefined && this.onMissed({ reservation, used, endedAt })),
      }),
    );
  }

  /** Extends the leases of everything that this replica holds, or takes them again if Valkey has lost them. */
  async renew(): Promise<void> {
    await Promise.all(
      this.holdings.all().map((holding) =>
        this.change(holding.group, (batch) => {
          batch.change(holding.key, holding.counter, CHANGE_CODES.hold, this.holdings.amountOf(holding));
        }),
      ),
    );
  }

  freeSlots(reservation: SharedReservation): Promise<void> {
    const { wanted, keys } = reservation;
    return this.change(wanted.group, (batch) => {
      for (const [i, counter] of wanted.counters.entries())
        if (counter.kind === 'slots')
          batch.change(keys[i] as string, counter, CHANGE_CODES.hold, this.holdings.release(reservation, i));
    });
  }

  edit(group: string, window: Counter, { history, refund, add = 0 }: WindowEdit): Promise<void> {
    const key = recordKey(group, window);
    return this.change(group, (batch) => {
      if (history !== undefined)
        batch.change(key, window, CHANGE_CODES.restore, history.atLeast, batch.addText(JSON.stringify(history.uses)));
      if (refund !== undefined && refund.agoMs < window.windowMs)
        batch.change(key, window, CHANGE_CODES.refundSince, refund.amount, refund.agoMs);
      if (add > 0) batch.change(key, window, CHANGE_CODES.add, add);
    });
  }

  private change(group: string, write: (batch: CounterBatch) => void): Promise<void> {
    return new Promise((resolve) => this.queues.add(group, { write, end: () => resolve() }));
  }

  private writeSettlement(batch: CounterBatch, { reservation, used, endedAt }: Settlement): void {
    const { wanted, keys, takenAt } = reservation;
    const { counters } = wanted;
    const lateMs = endedAt === undefined ? 0 : performance.now() - endedAt;
    for (let i = 0; i < counters.length; i++) {
      const [counter, key] = [counters[i] as Counter, keys[i] as string];
      const amount = amountOf(counter, used);
      if (isLeased(counter)) {
        // A cost that is settled late may already be in the floor, so it is counted only through the floor.
        const cost = counter.kind === 'budget' && endedAt === undefined ? amount : 0;
        batch.change(key, counter, CHANGE_CODES.hold, this.holdings.release(reservation, i), cost);
      } else if (takenAt === undefined) {
        if (amount > 0 && lateMs < counter.windowMs) batch.change(key, counter, CHANGE_CODES.addLate, amount, lateMs);
      } else {
        const more = amount - reservedAmountOf(counter, wanted);
        if (more < 0 && counter.kind === 'window') batch.change(key, counter, CHANGE_CODES.refund, -more, takenAt);
        else if (more !== 0) batch.change(key, counter, CHANGE_CODES.add, more);
      }
    }
  }
}
