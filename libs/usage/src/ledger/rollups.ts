import { DAY_MS, accountOf } from '@sluice/core';
import type { Insert, SqlValue } from '@sluice/storage';
import { bucketOf, isTimed } from './latency';
import { detailsOf, tagsOf, type LedgerRow } from './row';
import type { ReportedRow } from './wildcard-models';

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
  /** Lower than `requests` where a release that kept no latency histograms stored some of them. */
  histogram_requests: '1',
} as const;

export type Sums = Record<keyof typeof SUMS, number>;

export const SUM_NAMES = Object.keys(SUMS) as (keyof Sums)[];

/** The model that a row counts under. `WildcardModels` sets `report_model`, which earlier releases' rows do not have. */
export const MODEL_OF_ROW =
  'coalesce(report_model, case when input_tokens is null then coalesce(model_pattern, model) else model end)';

function modelOf(row: ReportedRow): string {
  return row.report_model ?? row.model;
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
    1,
    ...exemptOf(row),
  ];
}

/** What daily limits leave out: the gateway's own calls, and a job's bill as a request. The bill's tokens do count. */
function exemptOf(row: LedgerRow): [requests: number, tokens: number] {
  if (!row.details?.includes('"parent_id":') || detailsOf(row).parent_id === undefined) return [0, 0];
  return [1, row.endpoint === 'job' ? 0 : (row.input_tokens ?? 0) + (row.output_tokens ?? 0)];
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

/** Rows that differ in nothing that a rollup keeps. */
interface Group {
  readonly row: ReportedRow;
  readonly sums: number[];
  /** For each bucket, how many durations and how many times to the first token fell in it. */
  readonly buckets: Map<number, [durations: number, firstTokens: number]>;
}

/** What these rows add to the hourly and daily sums, to the latency histograms, and to each holder's spend. */
export function rollUp(rows: readonly ReportedRow[]): Insert[] {
  const usage = new Rollup('usage', DIMENSIONS, [...SUM_NAMES, 'exempt_requests', 'exempt_tokens']);
  const tagUsage = new Rollup('tag_usage', [...DIMENSIONS, 'tag'], SUM_NAMES);
  const spend = new Rollup('spend', ['holder', 'day'], ['cost']);
  const latency = new Rollup('latency', [...DIMENSIONS, 'tag', 'ms'], ['durations', 'first_tokens']);
  for (const { row, sums, buckets } of alike(rows)) {
    const tags = tagsOf(row);
    const startOf = (span: number): number => row.time - (row.time % span);
    const keysOf = (span: number, keyId: string): SqlValue[] => [
      span / 1000,
      startOf(span),
      row.team ?? '',
      keyId,
      modelOf(row),
    ];
    for (const span of [HOUR_MS, DAY_MS]) {
      const keys = keysOf(span, row.key_id);
      usage.add(keys, sums);
      for (const tag of tags) tagUsage.add([...keys, tag], sums.slice(0, SUM_NAMES.length));
    }
    // An empty key or tag stands for all. Each key has only hourly histograms, which halves the writes with many keys.
    for (const keys of [keysOf(HOUR_MS, row.key_id), keysOf(HOUR_MS, ''), keysOf(DAY_MS, '')])
      for (const tag of ['', ...tags]) for (const [ms, counts] of buckets) latency.add([...keys, tag, ms], counts);
    const cost = sums[COST] as number;
    if (cost === 0) continue;
    spend.add([accountOf('key', row.key_id), startOf(DAY_MS)], [cost]);
    if (row.team !== null) spend.add([accountOf('team', row.team), startOf(DAY_MS)], [cost]);
  }
  return [usage, tagUsage, spend, latency].map((rollup) => rollup.toInsert());
}

/** Most of a batch differs in nothing that a rollup keeps, and is summed once here. */
function alike(rows: readonly ReportedRow[]): Iterable<Group> {
  const groups = new Map<string, Group>();
  for (const row of rows) {
    const id = `${Math.floor(row.time / HOUR_MS)}\0${row.team ?? ''}\0${row.key_id}\0${modelOf(row)}\0${row.tags}`;
    let group = groups.get(id);
    if (group === undefined) groups.set(id, (group = { row, sums: amountsOf(row), buckets: new Map() }));
    else addTo(group.sums, amountsOf(row));
    if (!isTimed(row)) continue;
    countsAt(group, row.duration_ms)[0]++;
    if (row.first_token_ms !== null) countsAt(group, row.first_token_ms)[1]++;
  }
  return groups.values();
}

function countsAt({ buckets }: Group, ms: number): [number, number] {
  const bucket = bucketOf(ms);
  let counts = buckets.get(bucket);
  if (counts === undefined) buckets.set(bucket, (counts = [0, 0]));
  return counts;
}

function addTo(sums: number[], amounts: readonly number[]): void {
  for (let i = 0; i < sums.length; i++) sums[i] = (sums[i] as number) + (amounts[i] as number);
}
