import { DAY_MS } from '@sluice/core';

/**
 * - `window`: at most `limit` in any span of `windowMs`.
 * - `slots`: at most `limit` at once.
 * - `pace`: `limit` per `windowMs`, granted evenly, so that no burst can take a whole window's allowance.
 * - `budget`: at most `limit` spent or reserved. The counter expires when it has been idle for `windowMs`.
 */
export type CounterKind = 'window' | 'slots' | 'pace' | 'budget';

export interface Counter {
  /** The account or target that the counter belongs to. */
  readonly owner: string;
  /** Tells the counter from the others of its owner. */
  readonly code: number;
  readonly kind: CounterKind;
  readonly unit: 'requests' | 'tokens' | 'cost';
  readonly limit: number;
  readonly windowMs: number;
  /** For a budget, the least that is known to have been spent, even if the counter has missed or lost some spend. */
  readonly floor?: number;
  /** True for a budget other than its owner's main one. */
  readonly isExtra?: boolean;
  /** Set for a counter that several tenants use, which is then kept apart from the group of its reservation. */
  readonly group?: string;
  /**
   * Set for a counter whose owner a client can make up, to the tenant that it belongs to. Such counters share a fixed
   * amount of memory, and expire after `TRANSIENT_IDLE_MS`. The ledger restores what matters of them.
   */
  readonly transientFor?: string;
}

/** A request's reservation on several counters, which succeeds on all of them or on none. */
export interface CounterReservation {
  /** The counters of one group are kept on one node of a Valkey cluster, where one script can update them. */
  readonly group: string;
  readonly counters: readonly Counter[];
  readonly tokens: number;
  /** A batch's tokens, which count against daily limits only. */
  readonly jobTokens?: number;
  readonly cost?: number;
  /**
   * When the reservation was admitted, until it is settled. Only `MemoryCounters` writes this field. A map of open
   * reservations would instead keep each one alive until a full garbage collection.
   */
  heldSince?: number;
  /** Set by `MemoryCounters.freeSlots`. */
  hasFreedSlots?: boolean;
  /** What `SharedCounters` keeps of the reservation, from admission until settlement. */
  shared?: object;
  /** Set by `GroupedCounters` for an admitted reservation that spans groups. */
  parts?: readonly CounterReservation[];
}

export interface Reading {
  /** The count, including this reservation if it was admitted. For `pace`, the milliseconds ahead of schedule. */
  readonly used: number;
  /** The time until this counter has room, or zero if it had room. */
  readonly waitMs: number;
  /** The time until everything that is now counted has expired. */
  readonly resetMs: number;
  /** For a budget, the part of `used` that is spent rather than reserved. */
  readonly spent?: number;
}

export interface Verdict {
  readonly admitted: boolean;
  /** The readings, in the order of the reservation's counters. */
  readonly readings: readonly Reading[];
}

/** What a request actually used, which replaces its reservation at settlement. */
export interface ActualUse {
  readonly requests: 0 | 1;
  readonly tokens: number;
  /** The tokens that stay counted against daily limits until the job that the request started has been billed. */
  readonly jobTokens?: number;
  readonly cost?: number;
}

/** An amount that a window counted some time ago. */
export interface PastUse {
  readonly agoMs: number;
  readonly amount: number;
}

/** A change to one window that is not part of any reservation. */
export interface WindowEdit {
  /**
   * Past uses, oldest first. The history replaces a window that has lost counts, which is one that is empty or holds
   * less than `atLeast`.
   */
  readonly history?: { readonly uses: readonly PastUse[]; readonly atLeast: number };
  readonly refund?: PastUse;
  readonly add?: number;
}

export const NO_USE: ActualUse = { requests: 0, tokens: 0 };

/** The window of every limit and quota that is not daily. */
export const MINUTE = 60_000;
/** The number of buckets in a sliding window. A bucket expires a whole window after its last use. */
export const WINDOW_PARTS = 60;
/**
 * A bucket that holds at most this share of the limit stays open for more uses, up to `SMALL_PART_SPAN` of the window.
 * A window that is far from its limit then has only a few buckets to store, and it overcounts by at most this share.
 */
export const SMALL_PART_SHARE = 0.01;
export const SMALL_PART_SPAN = 0.25;
/** How far a `pace` counter may run ahead of schedule, as a fraction of its window. */
export const PACE_BURST = 0.1;
/** The retry delay that a client is given for a concurrency slot, since it is not known when one will be free. */
export const SLOT_WAIT_MS = 1000;
/** A concurrency slot or a budget reservation expires this long after its replica stops renewing it. */
export const LEASE_MS = 30_000;

export const TRANSIENT_IDLE_MS = 10 * 60_000;

/** Stores the counters behind limits, budgets and quotas. No method ever rejects. */
export abstract class CounterStore {
  /** True if other replicas see this store's counts. */
  abstract readonly isShared: boolean;
  /** Predicts the result of `reserve` without reserving anything. A refusal may be missed, but is never false. */
  abstract check(reservation: CounterReservation): Verdict | Promise<Verdict>;
  abstract reserve(reservation: CounterReservation): Verdict | Promise<Verdict>;
  /** Replaces a reservation with the actual use. Call for each admitted reservation. A second call does nothing. */
  abstract settle(reservation: CounterReservation, used: ActualUse): void | Promise<void>;
  /** Frees an admitted reservation's concurrency slots before it is settled. */
  abstract freeSlots(reservation: CounterReservation): void | Promise<void>;
  /** Changes a window's counts directly. `group` must be the group of the reservations that use the window. */
  abstract edit(group: string, window: Counter, edit: WindowEdit): void | Promise<void>;
}

export function amountOf(counter: Counter, used: ActualUse): number {
  const { unit } = counter;
  return unit === 'requests' ? used.requests : unit === 'tokens' ? tokensOf(counter, used) : (used.cost ?? 0);
}

export function reservedAmountOf(counter: Counter, reservation: CounterReservation): number {
  const { unit } = counter;
  return unit === 'requests' ? 1 : unit === 'tokens' ? tokensOf(counter, reservation) : (reservation.cost ?? 0);
}

export function isDaily({ kind, windowMs }: Counter): boolean {
  return kind === 'window' && windowMs === DAY_MS;
}

export function isDailyTokens(counter: Counter): boolean {
  return counter.unit === 'tokens' && isDaily(counter);
}

function tokensOf(counter: Counter, { tokens, jobTokens = 0 }: CounterReservation | ActualUse): number {
  return jobTokens > 0 && isDaily(counter) ? tokens + jobTokens : tokens;
}
