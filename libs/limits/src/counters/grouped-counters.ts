import {
  CounterStore,
  NO_USE,
  type ActualUse,
  type Counter,
  type CounterReservation,
  type Reading,
  type Verdict,
  type WindowEdit,
} from './counter';
import type { SharedCounters } from './shared-counters';

/**
 * Reserves on counters of several groups, which one script cannot do on a sharded server. The groups are reserved one
 * after another, and a refusal releases the earlier ones. No counter can therefore be exceeded, and a refused request
 * keeps nothing. The tenant's own group goes first, so a tenant that is over its limits puts no load on shared accounts.
 */
export class GroupedCounters extends CounterStore {
  readonly isShared = true;

  constructor(private readonly store: SharedCounters) {
    super();
  }

  check(reservation: CounterReservation): Verdict | Promise<Verdict> {
    const parts = this.split(reservation);
    if (parts === undefined) return this.store.check(reservation);
    return this.checkEach(parts).then((verdicts) => merge(reservation, parts, verdicts));
  }

  reserve(reservation: CounterReservation): Promise<Verdict> {
    const parts = this.split(reservation);
    return parts === undefined ? this.store.reserve(reservation) : this.reserveEach(reservation, parts);
  }

  settle(reservation: CounterReservation, used: ActualUse): Promise<void> | void {
    const { parts } = reservation;
    return parts ? all(parts.map((part) => this.store.settle(part, used))) : this.store.settle(reservation, used);
  }

  freeSlots(reservation: CounterReservation): Promise<void> {
    return all((reservation.parts ?? [reservation]).map((part) => this.store.freeSlots(part)));
  }

  edit(group: string, window: Counter, edit: WindowEdit): Promise<void> {
    return this.store.edit(window.group ?? group, window, edit);
  }

  private split(reservation: CounterReservation): CounterReservation[] | undefined {
    return this.store.isSharded ? split(reservation) : undefined;
  }

  private async reserveEach(reservation: CounterReservation, parts: readonly CounterReservation[]): Promise<Verdict> {
    const verdicts: Verdict[] = [];
    for (const [i, part] of parts.entries()) {
      const verdict = await this.store.reserve(part);
      verdicts.push(verdict);
      if (verdict.admitted) continue;
      await all(parts.slice(0, i).map((earlier) => this.store.settle(earlier, NO_USE)));
      // The other groups are read too, so that the refusal can name the account that blocks the request longest.
      const others = await this.checkEach(parts.toSpliced(i, 1));
      return merge(reservation, parts, others.toSpliced(i, 0, verdict));
    }
    reservation.parts = parts;
    return merge(reservation, parts, verdicts);
  }

  private checkEach(parts: readonly CounterReservation[]): Promise<Verdict[]> {
    return Promise.all(parts.map(async (part) => this.store.check(part)));
  }
}

/** Returns one reservation for each group, or `undefined` if all the counters are in the reservation's own group. */
function split(reservation: CounterReservation): CounterReservation[] | undefined {
  const { group: own, counters, tokens, jobTokens, cost } = reservation;
  if (counters.every(({ group = own }) => group === own)) return undefined;
  return [...new Set([own, ...counters.map(({ group = own }) => group)])]
    .map((group) => ({
      group,
      counters: counters.filter((counter) => (counter.group ?? own) === group),
      tokens,
      jobTokens,
      cost,
      heldSince: undefined,
      shared: undefined,
    }))
    .filter((part) => part.counters.length > 0);
}

function merge({ counters }: CounterReservation, parts: readonly CounterReservation[], verdicts: Verdict[]): Verdict {
  const order = parts.flatMap((part) => part.counters);
  const readings = verdicts.flatMap((verdict) => verdict.readings);
  return {
    admitted: verdicts.every(({ admitted }) => admitted),
    readings: counters.map((counter) => readings[order.indexOf(counter)] as Reading),
  };
}

async function all(work: readonly (Promise<void> | void)[]): Promise<void> {
  await Promise.all(work.map((one) => Promise.resolve(one)));
}
