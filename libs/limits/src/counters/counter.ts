import { DAY_MS } from '@sluice/core';

/**
 * - `window`: at most `limit` in any span of `windowMs`.
 * - `slots`: at most `limit` at once.
 * - `pace`: `limit` for each `windowMs`, given out evenly, so that nobody can take a whole window's worth first.
 * - `budget`: at most `limit` spent or reserved. It is forgotten when it has been idle for `windowMs`.
 */
export type CounterKind = 'window' | 'slots' | 'pace' | 'budget';

export interface Counter {
  readonly id: string;
  readonly kind: CounterKind;
  readonly unit: 'requests' | 'tokens' | 'cost';
  readonly limit: number;
  readonly windowMs: number;
  /** For a budget: at least this much has been spent, whatever the counter has missed or lost. */
  readonly floor?: number;
}

/** One request's claim on several counters. It gets all of them or none. */
export interface CounterReservation {
  readonly id: string;
  /** Counters that are ever claimed together share one, which keeps them on one node of a cluster. */
  readonly group: string;
  readonly counters: readonly Counter[];
  readonly tokens: number;
  /** A batch's tokens, which count against daily limits only. */
  readonly jobTokens?: number;
  readonly cost?: number;
  /** Only `MemoryCounters` writes it. A map of open tickets would keep each alive for the full collector. */
  heldSince?: number;
  /** Set by `MemoryCounters.freeSlots`. */
  hasFreedSlots?: boolean;
}

export interface Reading {
  /** With this ticket, if it was admitted. For `pace`, how many milliseconds ahead it is. */
  readonly used: number;
  /** Zero if this counter had room. */
  readonly waitMs: number;
  /** Until all that is counted now has passed. */
  readonly resetMs: number;
  /** For a budget: how much of `used` is more than a reservation. */
  readonly spent?: number;
}

export interface Verdict {
  readonly admitted: boolean;
  /** In the order of the ticket's counters. */
  readonly readings: readonly Reading[];
}

/** What a ticket came to in the end. */
export interface ActualUse {
  readonly requests: 0 | 1;
  readonly tokens: number;
  /** What stays counted against daily limits until the job that the request started has been billed. */
  readonly jobTokens?: number;
  readonly cost?: number;
}

/** An amount that a window counted some time ago. */
export interface PastUse {
  readonly agoMs: number;
  readonly amount: number;
}

/** A change to one window that no ticket makes. */
export interface WindowEdit {
  /** Oldest first. It replaces the window if that is empty or holds less than `atLeast`, and so must have lost counts. */
  readonly history?: { readonly uses: readonly PastUse[]; readonly atLeast: number };
  readonly refund?: PastUse;
  readonly add?: number;
}

export const NO_USE: ActualUse = { requests: 0, tokens: 0 };

/** A window is kept in this many parts. Each is forgotten a whole window after the last thing in it. */
export const WINDOW_PARTS = 60;
/** How far a `pace` may run ahead, as a share of its window. */
export const PACE_BURST = 0.1;
/** What a caller is told to wait for a slot, since nobody knows when one will be free. */
export const SLOT_WAIT_MS = 1000;
/** A slot or a reservation whose replica has stopped renewing it is free after this. */
export const LEASE_MS = 30_000;

/** No method ever rejects. */
export abstract class CounterStore {
  /** Other replicas see its counts. */
  abstract readonly isShared: boolean;
  /** Says what `reserve` would, and takes nothing. It may miss a refusal, but never makes one up. */
  abstract check(ticket: CounterReservation): Verdict | Promise<Verdict>;
  abstract reserve(ticket: CounterReservation): Verdict | Promise<Verdict>;
  /** Call for each admitted ticket. A second call does nothing. */
  abstract settle(ticket: CounterReservation, used: ActualUse): void | Promise<void>;
  /** Gives back an admitted ticket's slots ahead of its settlement. */
  abstract freeSlots(ticket: CounterReservation): void | Promise<void>;
  /** `group` is that of the tickets which claim the window. */
  abstract edit(group: string, window: Counter, edit: WindowEdit): void | Promise<void>;
}

export function amountOf(counter: Counter, used: ActualUse): number {
  const { unit } = counter;
  return unit === 'requests' ? used.requests : unit === 'tokens' ? tokensOf(counter, used) : (used.cost ?? 0);
}

export function wantedOf(counter: Counter, ticket: CounterReservation): number {
  const { unit } = counter;
  return unit === 'requests' ? 1 : unit === 'tokens' ? tokensOf(counter, ticket) : (ticket.cost ?? 0);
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
