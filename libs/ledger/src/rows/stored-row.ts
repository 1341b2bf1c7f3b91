import { toEntry, type LedgerEntry, type LedgerRow } from './row';

/** `report_model` is the model that reports count the row under, where that had to be decided. */
export type ReportedRow = LedgerRow & { readonly report_model?: string | null };

/** A request as it is read from the database. */
export type StoredRow = ReportedRow & {
  /** Null if this release stored the row. `Backfill` explains the other values. */
  readonly backfill: number | null;
  /** 1 for a request from before the upgrade whose cost the migration did not add to its user's spend. */
  readonly outside_user_spend?: number | null;
  /** If the request has been repriced, the JSON of an `Original`. */
  readonly original: string | null;
};

/** What a repriced request was first recorded with, and the latest repricing that changed it. */
export interface Original extends Pick<LedgerRow, 'cost' | 'unpriced' | 'price_version' | 'attempts'> {
  readonly repricing_id: string;
}

/** The fields that only a repriced request shows. */
export interface OriginalEntry {
  original_cost_usd?: number | null;
  original_unpriced?: boolean;
  original_price_version?: string | null;
  repricing_id?: string;
}

/** Returns the model that a row counts under. `MODEL_OF_ROW` is the same in SQL. */
export function modelOf({ report_model, model, model_pattern, input_tokens }: ReportedRow): string {
  return report_model ?? (input_tokens === null ? (model_pattern ?? model) : model);
}

export function originalOf({ original }: StoredRow): Original | undefined {
  return original === null ? undefined : (JSON.parse(original) as Original);
}

export function toStoredEntry(row: StoredRow): LedgerEntry & OriginalEntry {
  const original = originalOf(row);
  if (original === undefined) return toEntry(row);
  return {
    ...toEntry(row),
    original_cost_usd: original.cost && original.cost / 1e9,
    original_unpriced: original.unpriced === 1,
    original_price_version: original.price_version,
    repricing_id: original.repricing_id,
  };
}
