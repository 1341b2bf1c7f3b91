import { detailsOf, type LedgerRow } from '../rows/row';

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

/** The columns of `usage` and `tag_usage`, which add what daily limits do not count. */
export const USAGE_COLUMNS = [...SUM_NAMES, 'exempt_requests', 'exempt_tokens'] as const;

/** The columns of `target_usage`. Its `histogram_requests` would be of no use, since no histograms are kept by target. */
export const TARGET_COLUMNS = [
  ...USAGE_COLUMNS.filter((name) => name !== 'histogram_requests'),
  'estimated_attempts',
  'unpriced_attempts',
] as const;

export type TargetSums = Record<(typeof TARGET_COLUMNS)[number], number>;

export const COST: number = SUM_NAMES.indexOf('cost');
const ESTIMATED = SUM_NAMES.indexOf('estimated_requests');
const UNPRICED = SUM_NAMES.indexOf('unpriced_requests');
const HISTOGRAM = SUM_NAMES.indexOf('histogram_requests');

/** Returns what a request adds to the `USAGE_COLUMNS`. */
export function amountsOf(row: LedgerRow): number[] {
  const exempt = exemptOf(row);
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
    exempt[0],
    exempt[1],
  ];
}

const NOT_EXEMPT = [0, 0] as const;

/** Returns what daily limits do not count: internal calls, and a job's bill as a request. The bill's tokens count. */
function exemptOf(row: LedgerRow): readonly [requests: number, tokens: number] {
  if (!row.details?.includes('"parent_id":') || detailsOf(row).parent_id === undefined) return NOT_EXEMPT;
  return [1, row.endpoint === 'job' ? 0 : (row.input_tokens ?? 0) + (row.output_tokens ?? 0)];
}

/** Converts amounts of the `USAGE_COLUMNS` to the `TARGET_COLUMNS`, for requests that have no more than one attempt. */
export function toTargetAmounts(amounts: readonly number[]): number[] {
  return [...amounts.toSpliced(HISTOGRAM, 1), amounts[ESTIMATED] as number, amounts[UNPRICED] as number];
}

export function addTo(sums: number[], amounts: readonly number[]): void {
  for (let i = 0; i < sums.length; i++) sums[i] = (sums[i] as number) + (amounts[i] as number);
}
