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
export interface Ticket {
  readonly id: string;
  /** Counters that are ever claimed together share one, which keeps them on one node of a cluster. */
  readonly group: string;
  readonly counters: readonly Counter[];
  readonly tokens: number;
  readonly cost?: number;
  /** Only `MemoryCounters` writes it. A map of open tickets would keep each alive for the full collector. */
  heldSince?: number;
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
export interface Used {
  readonly requests: 0 | 1;
  readonly tokens: number;
  readonly cost?: number;
}

export const NOTHING: Used = { requests: 0, tokens: 0 };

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
  abstract check(ticket: Ticket): Verdict | Promise<Verdict>;
  abstract reserve(ticket: Ticket): Verdict | Promise<Verdict>;
  /** Call for each admitted ticket. A second call does nothing. */
  abstract settle(ticket: Ticket, used: Used): void | Promise<void>;
}

export function amountOf({ unit }: Counter, { requests, tokens, cost = 0 }: Used): number {
  return unit === 'requests' ? requests : unit === 'tokens' ? tokens : cost;
}

export function wantedOf({ unit }: Counter, { tokens, cost = 0 }: Ticket): number {
  return unit === 'requests' ? 1 : unit === 'tokens' ? tokens : cost;
}
