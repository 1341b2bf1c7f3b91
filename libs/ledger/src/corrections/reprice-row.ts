import { toCostEntry, toNanoUsd, type RequestDetails, type Usage, type UsageDetail } from '@sluice/core';
import type { CurrentBills, RecordedAttempt, Unrepriceable, VersionedBill } from '@sluice/pricing';
import type { StoredAttempt } from '../rows/fields';
import { detailsOf } from '../rows/row';
import { originalOf, type Original, type StoredRow } from '../rows/stored-row';

/** The price version of a cost that the provider's response stated. */
const STATED = 'provider';
const UNITS = ['images', 'seconds', 'characters'] as const;

export interface RepricingContext {
  readonly id: string;
  /** Limits the repricing to the requests for this model, and to the attempts at it. */
  readonly model: string | null;
  readonly bills: Pick<CurrentBills, 'of'>;
  /** The kind of job that each bill is for, by the bill's id. */
  readonly jobs: ReadonlyMap<string, 'batch' | 'response'>;
}

/** `unselected` means that the repricing is for another model. */
export type RowOutcome = StoredRow | Unrepriceable | 'unchanged' | 'unselected';

/** Returns the row at the current prices, or why it stays as it is. A row changes as a whole or not at all. */
export function repriceRow(row: StoredRow, context: RepricingContext): RowOutcome {
  const details = detailsOf(row);
  const stored = JSON.parse(row.attempts) as StoredAttempt[];
  const isSelected = (model: string): boolean => [null, row.model, model].includes(context.model);
  if (!isSelected(row.model) && !stored.some(({ model }) => isSelected(model))) return 'unselected';
  // A tool call keeps the price that it had.
  if (row.endpoint === 'mcp') return 'unchanged';
  if (details.usage_unmeasured) return 'usage_incomplete';
  const attempts = stored.length === 1 ? stored.map((only) => withRequestUsage(only, row)) : stored;
  const billed = attempts.filter(({ input_tokens }) => input_tokens !== undefined);
  let isChanged = false;
  for (const attempt of billed) {
    if (!isSelected(attempt.model) || attempt.price_version === STATED) continue;
    const recorded = toRecorded(attempt, row, details, billed.length, context);
    const bill = recorded === undefined ? 'usage_incomplete' : context.bills.of(recorded);
    if (typeof bill === 'string') return bill;
    if (bill.cost === recorded?.cost && bill.partialCost === nano(attempt.partial_cost_usd)) continue;
    Object.assign(attempt, fieldsOf(bill));
    isChanged = true;
  }
  if (!isChanged) return row.unpriced === 1 ? 'no_price' : 'unchanged';
  const { cost, unpriced, price_version } = row;
  const original: Original = {
    cost,
    unpriced,
    price_version,
    attempts: row.attempts,
    ...originalOf(row),
    repricing_id: context.id,
  };
  const costs = billed.flatMap(({ cost_usd, partial_cost_usd }) => nano(cost_usd ?? partial_cost_usd) ?? []);
  const { partial_cost_usd, cost_lines } = attempts[0] as StoredAttempt;
  return {
    ...row,
    cost: costs.reduce((sum, part) => sum + part, 0),
    unpriced: Number(billed.some(({ cost_usd }) => cost_usd == null)),
    price_version: billed.at(-1)?.price_version ?? null,
    attempts: JSON.stringify(stored.length === 1 ? [{ ...stored[0], partial_cost_usd, cost_lines }] : attempts),
    details: withUnpricedItems(details, billed),
    original: JSON.stringify(original),
  };
}

/** The usage and the cost of a request's only attempt are in the row's own columns. */
function withRequestUsage(attempt: StoredAttempt, row: StoredRow): StoredAttempt {
  if (row.input_tokens === null) return attempt;
  return {
    ...attempt,
    input_tokens: row.input_tokens,
    cache_read_tokens: row.cache_read_tokens ?? 0,
    cache_write_tokens: row.cache_write_tokens ?? 0,
    output_tokens: row.output_tokens ?? 0,
    reasoning_tokens: row.reasoning_tokens ?? 0,
    usage_estimated: row.estimated === 1,
    cost_usd: row.unpriced === 1 || row.cost === null ? null : row.cost / 1e9,
    price_version: row.price_version ?? undefined,
  };
}

/** Returns `undefined` if the row does not say which of its attempts used its units, or what kind of job it bills. */
function toRecorded(
  attempt: StoredAttempt,
  row: StoredRow,
  details: RequestDetails,
  billedAttempts: number,
  { jobs }: RepricingContext,
): RecordedAttempt | undefined {
  const { provider, model, usage_detail, cost_lines } = attempt;
  const job = jobs.get(row.id);
  const hasRequestDetail = details.units !== undefined || details.service_tier !== undefined;
  // A journal that an earlier release left behind is stored by this one, and shows its age only by what it lacks.
  const isCurrent = row.backfill === null && (!hasRequestDetail || row.attempts.includes('"usage_detail":'));
  const isDetailed = isCurrent && row.endpoint !== 'job';
  if ((row.endpoint === 'job' && job === undefined) || (!isDetailed && hasRequestDetail && billedAttempts > 1))
    return undefined;
  return {
    time: row.time,
    requestedModel: row.model,
    provider,
    model,
    usage: { ...countsOf(attempt), ...(isDetailed ? usage_detail : detailOf(details)) },
    isDetailed,
    isTierKnown: row.backfill === null || details.service_tier !== undefined,
    job,
    cost: nano(attempt.cost_usd),
    costLines: cost_lines,
  };
}

function countsOf(attempt: StoredAttempt): Usage {
  const {
    input_tokens = 0,
    cache_read_tokens = 0,
    cache_write_tokens = 0,
    output_tokens = 0,
    reasoning_tokens = 0,
  } = attempt;
  return {
    input: input_tokens - cache_read_tokens - cache_write_tokens,
    cacheRead: cache_read_tokens,
    cacheWrite: cache_write_tokens,
    output: output_tokens - reasoning_tokens,
    reasoning: reasoning_tokens,
    estimated: attempt.usage_estimated === true,
  };
}

function detailOf({ units = {}, service_tier }: RequestDetails): UsageDetail {
  const name = UNITS.find((unit) => units[unit] !== undefined);
  const tools = Object.entries(units).filter(([item]) => item !== name);
  return {
    serviceTier: service_tier,
    units: name && { name, count: units[name] as number },
    tools: tools.length === 0 ? undefined : Object.fromEntries(tools),
  };
}

function fieldsOf({ cost, partialCost, priceVersion, costLines }: VersionedBill): Partial<StoredAttempt> {
  return {
    cost_usd: cost === undefined ? null : cost / 1e9,
    price_version: priceVersion,
    partial_cost_usd: partialCost && partialCost / 1e9,
    cost_lines: costLines?.map(toCostEntry),
  };
}

function withUnpricedItems(details: RequestDetails, attempts: readonly StoredAttempt[]): string | null {
  const lines = attempts.flatMap(({ cost_lines = [] }) => cost_lines).filter(({ unpriced }) => unpriced);
  const items = [...new Set(lines.map(({ item }) => item))];
  const json = JSON.stringify({ ...details, unpriced_items: items.length === 0 ? undefined : items });
  return json === '{}' ? null : json;
}

function nano(usd: number | null | undefined): number | undefined {
  return usd == null ? undefined : toNanoUsd(usd);
}
