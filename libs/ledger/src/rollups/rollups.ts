import { DAY_MS } from '@sluice/core';
import type { SqlValue } from '@sluice/storage';
import { parseTags } from '../rows/fields';
import { detailsOf, type LedgerRow } from '../rows/row';
import { bucketOf, isTimed } from './latency';
import { chargesOf } from './charges';
import type { ReportedRow } from './wildcard-models';

export const HOUR_MS = 3_600_000;

/**
 * The sums that a rollup keeps, in the order of `amountsOf`. `histogram_requests` is lower than `requests` where a
 * release without latency histograms stored some of the requests.
 */
export const SUM_NAMES = [
  'requests',
  'errors',
  'input_tokens',
  'cache_read_tokens',
  'cache_write_tokens',
  'output_tokens',
  'reasoning_tokens',
  'cost',
  'estimated_requests',
  'unpriced_requests',
  'cache_hits',
  'saved',
  'histogram_requests',
] as const;

export type UsageTotals = Record<(typeof SUM_NAMES)[number], number>;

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

/** Returns what daily limits do not count: internal calls, and a job's bill as a request. The bill's tokens count. */
function exemptOf(row: LedgerRow): [requests: number, tokens: number] {
  if (!row.details?.includes('"parent_id":') || detailsOf(row).parent_id === undefined) return [0, 0];
  return [1, row.endpoint === 'job' ? 0 : (row.input_tokens ?? 0) + (row.output_tokens ?? 0)];
}

/** The amounts to add to one table, grouped by its primary key. */
export class Rollup {
  private readonly groups = new Map<string, { keys: readonly SqlValue[]; sums: number[] }>();

  add(keys: readonly SqlValue[], amounts: readonly number[]): void {
    const id = keys.join('\0');
    const group = this.groups.get(id);
    if (group === undefined) this.groups.set(id, { keys, sums: [...amounts] });
    else addTo(group.sums, amounts);
  }

  /** Returns the rows sorted by key, so that every replica locks them in the same order and none can deadlock. */
  toRows(): SqlValue[][] {
    const sorted = [...this.groups].sort(([a], [b]) => (a < b ? -1 : 1));
    return sorted.map(([, { keys, sums }]) => [...keys, ...sums]);
  }
}

/** The sum of rows that have the same hour, team, key, model and tags. */
interface Group {
  readonly row: ReportedRow;
  readonly sums: number[];
  /** For each bucket, how many durations and how many times to the first token fell in it. */
  readonly buckets: Map<number, [durations: number, firstTokens: number]>;
}

/** Returns what the rows add to the hourly and daily sums, the latency histograms and each account's spend. */
export function rollUp(rows: readonly ReportedRow[]): Record<'usage' | 'tagUsage' | 'spend' | 'latency', Rollup> {
  const [usage, tagUsage, spend, latency] = [new Rollup(), new Rollup(), new Rollup(), new Rollup()];
  for (const { row, sums, buckets } of groupRows(rows)) {
    const tags = parseTags(row.tags);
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
  }
  for (const row of rows)
    for (const [holder, cost] of chargesOf(row)) spend.add([holder, row.time - (row.time % DAY_MS)], [cost]);
  return { usage, tagUsage, spend, latency };
}

/** Most rows of a batch fall into a few groups, so they are summed once here and not once for each rollup. */
function groupRows(rows: readonly ReportedRow[]): Iterable<Group> {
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
