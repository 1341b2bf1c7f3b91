import {
  DAY_MS,
  accountOf,
  accountsOf,
  attemptHoldersOf,
  customerCode,
  customerId,
  customerScope,
  type NanoUsd,
} from '@sluice/core';
import type { SqlValue } from '@sluice/storage';
import { parseTags } from '../rows/fields';
import { modelOf, type ReportedRow } from '../rows/stored-row';
import { COST, toTargetAmounts } from './amounts';
import { Rollup } from './rollup';
import { HOUR_MS, RowGroups, type RowGroup, type RowSum } from './row-groups';
import { plainTarget, plainTargetKey, sharesOf, type Share } from './shares';

const SPANS = [HOUR_MS, DAY_MS];

/** What some rows add to the hourly and daily sums, the latency histograms and each holder's spend. */
export class Rollups {
  readonly usage = new Rollup();
  readonly tagUsage = new Rollup();
  readonly targetUsage = new Rollup();
  readonly spend = new Rollup();
  readonly latency = new Rollup();
  private groups = new RowGroups();

  /** Roughly the number of keys and customers among the rows so far. Each adds a few rows to the rollups. */
  get size(): number {
    return this.groups.size + this.spend.size;
  }

  /** Adds rows. The rollups include them once `finish` has been called. */
  add(rows: readonly ReportedRow[]): this {
    for (const row of rows) {
      const targetKey = plainTargetKey(row);
      this.groups.add(row, targetKey);
      if (targetKey === undefined) for (const share of sharesOf(row)) this.addShare(row, share);
      if (row.end_user && row.cost) this.charge(customerOf(row, row.end_user), row, row.cost);
    }
    return this;
  }

  finish(): this {
    for (const group of this.groups.values()) this.addGroup(group);
    this.groups = new RowGroups();
    return this;
  }

  private addGroup(group: RowGroup): void {
    const { row, sums, targetKey } = group;
    const tags = parseTags(row.tags);
    const latencyTags = ['', ...tags];
    for (const [key_id, ofKey] of group.byKey) {
      for (const span of SPANS) {
        const keys = keysOf(row, span, key_id);
        this.usage.add(keys, ofKey.sums);
        for (const tag of tags) this.tagUsage.add([...keys, tag], ofKey.sums);
        // Each key has only hourly histograms, which halves the writes with many keys.
        if (span === HOUR_MS) this.addLatency(keys, latencyTags, ofKey);
      }
      this.charge(accountOf('key', key_id), row, ofKey.sums[COST] as number);
    }
    for (const span of SPANS) this.addLatency(keysOf(row, span, ''), latencyTags, group);
    // The first account is the key, which differs within the group.
    for (const holder of accountsOf(row, undefined, tags).slice(1)) this.charge(holder, row, sums[COST] as number);
    if (targetKey !== undefined) {
      const { provider, model } = plainTarget(row, targetKey);
      this.addShare(row, { provider, model, amounts: toTargetAmounts(sums) });
    }
  }

  /** An empty key or tag stands for all. */
  private addLatency(keys: readonly SqlValue[], tags: readonly string[], { buckets }: RowSum): void {
    for (const tag of tags) for (const [ms, counts] of buckets) this.latency.add([...keys, tag, ms], counts);
  }

  private addShare(row: ReportedRow, { provider, model, amounts, chargedTo }: Share): void {
    for (const span of SPANS) this.targetUsage.add([...keysOf(row, span, row.user_id ?? ''), provider, model], amounts);
    if (provider === '') return;
    for (const holder of attemptHoldersOf(provider, model, chargedTo))
      this.charge(holder, row, amounts[COST] as number);
  }

  private charge(holder: string, row: ReportedRow, cost: NanoUsd): void {
    if (cost !== 0) this.spend.add([holder, row.time - (row.time % DAY_MS)], [cost]);
  }
}

export function rollUp(rows: readonly ReportedRow[]): Rollups {
  return new Rollups().add(rows).finish();
}

/** Returns the start of a rollup's primary key. `owner` is a key's id or a user's, depending on the table. */
export function keysOf(row: ReportedRow, span: number, owner: string): SqlValue[] {
  return [span / 1000, row.time - (row.time % span), row.team ?? '', owner, modelOf(row)];
}

function customerOf({ team, user_id }: ReportedRow, endUser: string): string {
  return accountOf('customer', customerId(customerCode(endUser), customerScope(team, user_id)));
}
