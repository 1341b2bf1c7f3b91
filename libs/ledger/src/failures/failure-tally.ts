import { DAY_MS, storableText, type AttemptRecord, type RequestRecord } from '@sluice/core';
import type { SqlValue } from '@sluice/storage';
import { HOUR_MS } from '../rollups/row-groups';

export const MINUTE_MS = 60_000;
const SPANS = [MINUTE_MS, HOUR_MS, DAY_MS];
/** The most counts that wait for the database. Further failures are counted without their team and user. */
const MAX_PENDING = 60_000;

type Failure = Pick<AttemptRecord, 'provider' | 'target' | 'model' | 'status'> & { readonly outcome: string };

/** A refusal reached no provider. */
export const REFUSAL: Failure = { provider: '', target: '', model: '', outcome: 'refused', status: undefined };

interface Count {
  readonly keys: readonly SqlValue[];
  readonly failures: number;
  readonly lastAt: number;
  readonly lastModel: string;
}

/** Counts failures in memory. They count under the configured target, since clients can make up a wildcard's models. */
export class FailureTally {
  private readonly counts = new Map<string, Count>();

  get isEmpty(): boolean {
    return this.counts.size === 0;
  }

  /** A failure counts under the time at which its request arrived, as the request itself does. */
  add({ time, teamId = '', userId = '' }: RequestRecord, failure: Failure, failedAt: number): void {
    const { provider, target, model, outcome, status = 0 } = failure;
    const owner = this.counts.size < MAX_PENDING ? [teamId, userId] : ['', ''];
    for (const span of SPANS) {
      const keys = [span / 1000, time - (time % span), ...owner, provider, storableText(target), outcome, status];
      this.merge({ keys, failures: 1, lastAt: Math.round(failedAt), lastModel: storableText(model) });
    }
  }

  addFrom(other: FailureTally): void {
    for (const count of other.counts.values()) this.merge(count);
  }

  /** Returns the rows sorted by key, so that every replica locks them in the same order. */
  toRows(): SqlValue[][] {
    const sorted = [...this.counts].sort(([a], [b]) => (a < b ? -1 : 1));
    return sorted.map(([, { keys, failures, lastAt, lastModel }]) => [...keys, failures, lastAt, lastModel]);
  }

  private merge(count: Count): void {
    const id = count.keys.join('\0');
    const old = this.counts.get(id);
    const latest = old !== undefined && old.lastAt > count.lastAt ? old : count;
    this.counts.set(id, { ...latest, failures: count.failures + (old?.failures ?? 0) });
  }
}
