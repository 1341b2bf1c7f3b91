import type { Valkey, ValkeyClient } from '@sluice/storage';
import {
  NO_USE,
  TRANSIENT_IDLE_MS,
  amountOf,
  reservedAmountOf,
  type Counter,
  type CounterReservation,
  type ActualUse,
  type Verdict,
  type WindowEdit,
} from './counter';
import { COUNTERS_SCRIPT } from './counters.lua';

type WithScript = ValkeyClient & { sluiceCounters(keyCount: number, ...keysAndCommand: string[]): Promise<string> };

export interface Settlement {
  readonly reservation: CounterReservation;
  readonly used: ActualUse;
  /** The time of admission by Valkey's clock. Absent if Valkey is not known to have admitted the reservation. */
  readonly takenAt: number | undefined;
}

/** Counters in Valkey or Redis. A method rejects if the server is unreachable. All but `edit` are safe to retry. */
export class ValkeyCounters {
  /** Without `clock`, the script uses the server's time, which all replicas share. */
  constructor(
    private readonly valkey: Valkey,
    private readonly clock?: () => number,
  ) {
    valkey.client?.defineCommand('sluiceCounters', { lua: COUNTERS_SCRIPT });
  }

  /** With the action `check`, reports whether there is room and reserves nothing. */
  async reserve(
    reservation: CounterReservation,
    action: 'reserve' | 'check' = 'reserve',
  ): Promise<Verdict & { readonly at: number }> {
    const verdict = JSON.parse(await this.run(reservation, { action })) as Verdict & { at: number };
    // A budget's amounts come as text, since they are too long for cjson.
    const readings = verdict.readings.map((reading) =>
      reading.spent === undefined ? reading : { ...reading, used: Number(reading.used), spent: Number(reading.spent) },
    );
    return { admitted: verdict.admitted, readings, at: verdict.at };
  }

  /** `lateMs` is how long ago the request ended. Use that is older than a counter's window is not counted. */
  async settle({ reservation, used, takenAt }: Settlement, lateMs = 0): Promise<void> {
    await this.run(reservation, { action: 'settle', takenAt, lateMs }, used);
  }

  /** Extends the reservation's leases, or takes them again if Valkey has lost them. */
  async renew(reservation: CounterReservation): Promise<void> {
    await this.run(reservation, { action: 'renew' });
  }

  async freeSlots(reservation: CounterReservation): Promise<void> {
    const counters = reservation.counters.filter(({ kind }) => kind === 'slots');
    if (counters.length > 0) await this.run({ ...reservation, counters }, { action: 'free' });
  }

  /** Unlike the other methods, an edit is not idempotent and must not be retried. */
  async edit(group: string, window: Counter, edit: WindowEdit): Promise<void> {
    await this.run({ id: 'edit', group, counters: [window], tokens: 0 }, { action: 'edit', ...edit });
  }

  private run(reservation: CounterReservation, fields: object, used = NO_USE): Promise<string> {
    const { id, group, counters } = reservation;
    const prefix = `sluice:{${group}}:`;
    const keys = [`${prefix}ticket:${id}`, ...counters.map((counter) => prefix + counter.id)];
    const command = JSON.stringify({
      ...fields,
      id,
      now: this.clock?.(),
      counters: counters.map((counter) => {
        const { kind, limit, windowMs, floor = 0 } = counter;
        return {
          kind,
          limit,
          windowMs,
          idleMs: counter.transientFor !== undefined && windowMs > TRANSIENT_IDLE_MS ? TRANSIENT_IDLE_MS : undefined,
          floor: kind === 'budget' ? floor : undefined,
          taken: reservedAmountOf(counter, reservation),
          used: amountOf(counter, used),
        };
      }),
    });
    return this.valkey.run((client) => (client as WithScript).sluiceCounters(keys.length, ...keys, command));
  }
}
