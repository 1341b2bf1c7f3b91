import { DAY_MS, accountOf } from '@sluice/core';
import type { Insert, SqlValue } from '@sluice/storage';
import { tagsOf, type LedgerRow } from './row';

export const HOUR_MS = 3_600_000;

/** Each column of a rollup, and what one row of `requests` adds to it. `amountsOf` is the same list. */
export const SUMS = {
  requests: '1',
  errors: "case when outcome = 'error' then 1 else 0 end",
  input_tokens: 'coalesce(input_tokens, 0)',
  cache_read_tokens: 'coalesce(cache_read_tokens, 0)',
  cache_write_tokens: 'coalesce(cache_write_tokens, 0)',
  output_tokens: 'coalesce(output_tokens, 0)',
  reasoning_tokens: 'coalesce(reasoning_tokens, 0)',
  cost: 'coalesce(cost, 0)',
  estimated_requests: 'estimated',
  unpriced_requests: 'unpriced',
  cache_hits: "case when cache = 'hit' then 1 else 0 end",
  saved: 'coalesce(saved, 0)',
} as const;

export type Sums = Record<keyof typeof SUMS, number>;

export const SUM_NAMES = Object.keys(SUMS) as (keyof Sums)[];

/** A name under a wildcard that no provider billed for may be any misspelling, and counts as its pattern. */
export const MODEL_OF_ROW = 'case when input_tokens is null then coalesce(model_pattern, model) else model end';

function modelOf(row: LedgerRow): string {
  return row.input_tokens === null ? (row.model_pattern ?? row.model) : row.model;
}

function amountsOf(row: LedgerRow): number[] {
  return [
    1,
    Number(row.outcome === 'error'),
    row.input_tokens ?? 0,
    row.cache_read_tokens ?? 0,
    row.cache_write_tokens ?? 0,
    row.output_tokens ?? 0,
    row.reasoning_tokens ?? 0,
    row.cost ?? 0,
    row.estimated,
    row.unpriced,
    Number(row.cache === 'hit'),
    row.saved ?? 0,
  ];
}

const COST = SUM_NAMES.indexOf('cost');
const DIMENSIONS = ['span', 'start', 'team', 'key_id', 'model'];

/** Sums to add to one table. */
class Rollup {
  private readonly groups = new Map<string, { keys: readonly SqlValue[]; sums: number[] }>();
  private readonly statement: Omit<Insert, 'rows'>;

  constructor(table: string, keys: readonly string[], sums: readonly string[]) {
    const added = sums.map((name) => `${name} = old.${name} + excluded.${name}`);
    const then = `on conflict (${keys.join(',')}) do update set ${added.join(',')}`;
    this.statement = { table: `sluice.${table}`, columns: [...keys, ...sums], then };
  }

  add(keys: readonly SqlValue[], amounts: readonly number[]): void {
    const id = keys.join('\0');
    const group = this.groups.get(id);
    if (group === undefined) this.groups.set(id, { keys, sums: [...amounts] });
    else addTo(group.sums, amounts);
  }

  /** In one order on every replica, so that no two can deadlock. */
  toInsert(): Insert {
    const sorted = [...this.groups].sort(([a], [b]) => (a < b ? -1 : 1));
    return { ...this.statement, rows: sorted.map(([, { keys, sums }]) => [...keys, ...sums]) };
  }
}

/** What these rows add to the hourly and daily sums, and to each holder's spend. */
export function rollUp(rows: readonly LedgerRow[]): Insert[] {
  const usage = new Rollup('usage', DIMENSIONS, SUM_NAMES);
  const tagUsage = new Rollup('tag_usage', [...DIMENSIONS, 'tag'], SUM_NAMES);
  const spend = new Rollup('spend', ['holder', 'day'], ['cost']);
  for (const { row, sums } of alike(rows)) {
    const startOf = (span: number): number => row.time - (row.time % span);
    for (const span of [HOUR_MS, DAY_MS]) {
      const keys = [span / 1000, startOf(span), row.team ?? '', row.key_id, modelOf(row)];
      usage.add(keys, sums);
      for (const tag of tagsOf(row)) tagUsage.add([...keys, tag], sums);
    }
    const cost = sums[COST] as number;
    if (cost === 0) continue;
    spend.add([accountOf('key', row.key_id), startOf(DAY_MS)], [cost]);
    if (row.team !== null) spend.add([accountOf('team', row.team), startOf(DAY_MS)], [cost]);
  }
  return [usage, tagUsage, spend].map((rollup) => rollup.toInsert());
}

/** Most of a batch differs in nothing that a rollup keeps, and is summed once here. */
function alike(rows: readonly LedgerRow[]): Iterable<{ row: LedgerRow; sums: number[] }> {
  const groups = new Map<string, { row: LedgerRow; sums: number[] }>();
  for (const row of rows) {
    const id = `${Math.floor(row.time / HOUR_MS)}\0${row.team ?? ''}\0${row.key_id}\0${modelOf(row)}\0${row.tags}`;
    const group = groups.get(id);
    if (group === undefined) groups.set(id, { row, sums: amountsOf(row) });
    else addTo(group.sums, amountsOf(row));
  }
  return groups.values();
}

function addTo(sums: number[], amounts: readonly number[]): void {
  for (let i = 0; i < sums.length; i++) sums[i] = (sums[i] as number) + (amounts[i] as number);
}
