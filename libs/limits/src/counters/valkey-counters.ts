import { performance } from 'node:perf_hooks';
import type { Valkey } from '@sluice/storage';
import { BatchQueues } from './batch-queues';
import type { VerdictPosition } from './batch-reply';
import { amountOf, reservedAmountOf, type ActualUse, type Counter, type Verdict, type WindowEdit } from './counter';
import type { CounterBatch, Step } from './counter-batch';
import { ACTIONS } from './counters.lua';
import { Holdings, type Holding } from './holdings';
import { SharedRecord, type SharedReservation } from './shared-record';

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
    let position: VerdictPosition;
    return new Promise((resolve) =>
      this.queues.add(reservation.wanted.group, {
        write: (batch) => void (position = batch.reserve(reservation, action === 'check')),
        end: (reply) => {
          if (reply === undefined) return resolve(undefined);
          const admitted = reply.isAdmitted(position);
          const isTaken = admitted && action === 'reserve';
          if (isTaken) {
            reservation.takenAt = reply.time;
            this.hold(reservation);
          }
          resolve({ admitted, readings: reply.readings(position, reservation, isTaken) });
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
    for (const record of reservation.records)
      if (record.heldSlots + record.heldCost > 0) this.holdings.release(record, 'all');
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
    const renewOne = (record: SharedRecord): Promise<void> =>
      this.change(record.group, (batch) => batch.change(record, onlyHolding(this.holdings.of(record))));
    await Promise.all(this.holdings.records().map(renewOne));
  }

  freeSlots({ wanted, records }: SharedReservation): Promise<void> {
    return this.change(wanted.group, (batch) => {
      for (const record of records)
        if (record.heldSlots > 0) batch.change(record, onlyHolding(this.holdings.release(record, 'slots')));
    });
  }

  edit(group: string, window: Counter, { history, refund, add = 0 }: WindowEdit): Promise<void> {
    const [record] = SharedRecord.ofEach({ group, counters: [window] }) as [SharedRecord];
    const { unit, windowMs } = window;
    const text = JSON.stringify({ unit, history, refund: refund && refund.agoMs < windowMs ? refund : undefined });
    const [requests, tokens] = unit === 'requests' ? [add, 0] : [0, add];
    return this.change(group, (batch) => {
      const time = batch.addText(text);
      batch.change(record, { action: ACTIONS.edit, time, requests, tokens, slots: 0, cost: 0, spend: 0 });
    });
  }

  private change(group: string, write: (batch: CounterBatch) => void): Promise<void> {
    return new Promise((resolve) => this.queues.add(group, { write, end: () => resolve() }));
  }

  private writeSettlement(batch: CounterBatch, { reservation, used, endedAt }: Settlement): void {
    const { wanted, records, takenAt } = reservation;
    const action = takenAt === undefined ? ACTIONS.settleLate : ACTIONS.settle;
    const lateMs = endedAt === undefined ? 0 : performance.now() - endedAt;
    const changeOf = (counter: Counter | undefined): number => {
      if (counter === undefined) return 0;
      if (takenAt !== undefined) return amountOf(counter, used) - reservedAmountOf(counter, wanted);
      return lateMs < counter.windowMs ? amountOf(counter, used) : 0;
    };
    for (const record of records) {
      const [requests, tokens] = [changeOf(record.requests), changeOf(record.tokens)];
      if (requests === 0 && tokens === 0 && record.slots === undefined && record.budget === undefined) continue;
      const { slots, cost } = this.holdings.release(record, 'all');
      // A cost that is settled late may already be in the floor, so it is counted only through the floor.
      const spend = record.budget !== undefined && endedAt === undefined ? (used.cost ?? 0) : 0;
      batch.change(record, { action, time: takenAt ?? lateMs, requests, tokens, slots, cost, spend });
    }
  }
}

function onlyHolding({ slots, cost }: Holding): Step {
  return { action: ACTIONS.settle, time: 0, requests: 0, tokens: 0, slots, cost, spend: 0 };
}
