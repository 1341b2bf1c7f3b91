import type { Valkey, ValkeyClient } from '@sluice/storage';
import {
  NO_USE,
  amountOf,
  wantedOf,
  type Counter,
  type CounterReservation,
  type ActualUse,
  type Verdict,
  type WindowEdit,
} from './counter';
import { COUNTERS_SCRIPT } from './counters.lua';

type WithScript = ValkeyClient & { sluiceCounters(keyCount: number, ...keysAndCommand: string[]): Promise<string> };

export interface Settlement {
  readonly ticket: CounterReservation;
  readonly used: ActualUse;
  /** By Valkey's clock. Absent if it is not known to have admitted the ticket. */
  readonly takenAt: number | undefined;
}

/** Counters in Valkey or Redis. Each method rejects if it cannot be reached, and may safely be called again. */
export class ValkeyCounters {
  /** Without `clock`, the time is the server's, which all replicas share. */
  constructor(
    private readonly valkey: Valkey,
    private readonly clock?: () => number,
  ) {
    valkey.client?.defineCommand('sluiceCounters', { lua: COUNTERS_SCRIPT });
  }

  /** With `check`, it only says whether there is room. */
  async reserve(
    ticket: CounterReservation,
    action: 'reserve' | 'check' = 'reserve',
  ): Promise<Verdict & { readonly at: number }> {
    const verdict = JSON.parse(await this.run(ticket, { action })) as Verdict & { at: number };
    // A budget's amounts come as text, since they are too long for cjson.
    const readings = verdict.readings.map((reading) =>
      reading.spent === undefined ? reading : { ...reading, used: Number(reading.used), spent: Number(reading.spent) },
    );
    return { admitted: verdict.admitted, readings, at: verdict.at };
  }

  /** `lateMs` is how long ago the request ended. What has left its window since is not counted. */
  async settle({ ticket, used, takenAt }: Settlement, lateMs = 0): Promise<void> {
    await this.run(ticket, { action: 'settle', takenAt, lateMs }, used);
  }

  /** Extends the ticket's leases, or takes them again if Valkey has lost them. */
  async renew(ticket: CounterReservation): Promise<void> {
    await this.run(ticket, { action: 'renew' });
  }

  async freeSlots(ticket: CounterReservation): Promise<void> {
    const counters = ticket.counters.filter(({ kind }) => kind === 'slots');
    if (counters.length > 0) await this.run({ ...ticket, counters }, { action: 'free' });
  }

  /** Unlike the other methods, it must not be repeated. */
  async edit(group: string, window: Counter, edit: WindowEdit): Promise<void> {
    await this.run({ id: 'edit', group, counters: [window], tokens: 0 }, { action: 'edit', ...edit });
  }

  private run(ticket: CounterReservation, fields: object, used = NO_USE): Promise<string> {
    const { id, group, counters } = ticket;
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
          floor: kind === 'budget' ? floor : undefined,
          taken: wantedOf(counter, ticket),
          used: amountOf(counter, used),
        };
      }),
    });
    return this.valkey.run((client) => (client as WithScript).sluiceCounters(keys.length, ...keys, command));
  }
}
