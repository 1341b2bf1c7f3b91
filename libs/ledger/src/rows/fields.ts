import {
  teamNameOf,
  toNanoUsd,
  type CostEntry,
  type CreatedObject,
  type Outcome,
  type RequestDetails,
  type UsageDetail,
} from '@sluice/core';
import { count, list, number, required, text, type Line } from './line-values';

/** A single attempt at a provider. An attempt has its own tokens and cost only if the request made several attempts. */
export interface AttemptEntry {
  provider: string;
  model: string;
  outcome: string;
  status: number | null;
  duration_ms: number;
  error_code?: string;
  provider_message?: string;
  provider_message_withheld?: boolean;
  provider_request_id?: string;
  repairs?: string[];
  charged_to?: string[];
  input_tokens?: number;
  cache_read_tokens?: number;
  cache_write_tokens?: number;
  output_tokens?: number;
  reasoning_tokens?: number;
  usage_estimated?: boolean;
  cost_usd?: number | null;
  price_version?: string;
  partial_cost_usd?: number;
  cost_lines?: CostEntry[];
}

/** An attempt as its row stores it. Only a repricing reads `usage_detail`. */
export interface StoredAttempt extends AttemptEntry {
  usage_detail?: UsageDetail;
}

/** How one field gets from the journal line into the row, and from the row into the API. */
export interface Field<Stored = unknown, Shown = unknown> {
  /**
   * Where the row keeps the field: in a column of every row, in a column that is written only for requests that have
   * details, or as a key of the JSON in the `details` column.
   */
  readonly storage: 'column' | 'sparse column' | 'details';
  /** The name of the column or of the key in `details`, if it differs from the field's name. */
  readonly storedAs?: string;
  /** Returns the value to store, or throws if the line is malformed. `source` is the line's text. */
  read(this: void, line: Line, source: string): Stored;
  /** Returns the value for the API. Without this function, the stored value is shown. */
  show?(this: void, stored: Stored): Shown;
}

/**
 * The ledger's fields, under their names in the API and in the API's order. The row, the API's entry and their types
 * all derive from this table. A new column also needs a migration; a new detail does not.
 *
 * Two things are written by hand and checked against the table: the journal line (`serialiseRecord`, for speed) by
 * `fields.spec.ts`, and the admin API's schema (`RequestView`) by the compiler.
 */
export const FIELDS = {
  id: column((line) => required(text(line.id))),
  time: column(
    (line) => required(count(Date.parse(required(text(line.time))))),
    (time) => new Date(time).toISOString(),
  ),
  key_id: column((line) => required(text(line.key_id))),
  /** The row has the team's id, and the API its name. */
  team: column(
    (line) => text(line.team_id ?? line.team),
    (id) => id && teamNameOf(id),
  ),
  /** The id of the user whom the credential belonged to. */
  user: storedAs(
    'user_id',
    column((line) => text(line.user)),
  ),
  end_user: column((line) => text(line.end_user)),
  tags: column(readTags, parseTags),
  client_request_id: column((line) => text(line.client_request_id)),
  endpoint: column((line) => required(text(line.endpoint))),
  model: column((line) => required(text(line.model))),
  model_pattern: column((line) => text(line.model_pattern)),
  stream: column((line) => Number(line.stream === true), isSet),
  status: column((line) => required(count(line.status))),
  outcome: column((line) => required(text(line.outcome)) as Outcome),
  error_code: column((line) => text(line.error_code)),
  error: column((line) => text(line.error)),
  duration_ms: column((line) => required(number(line.duration_ms))),
  first_token_ms: column((line) => number(line.first_token_ms)),
  overhead_ms: column((line) => number(line.overhead_ms)),
  /** Includes the tokens that were read from or written to the provider's cache. */
  input_tokens: column((line) => count(line.input_tokens)),
  cache_read_tokens: column((line) => count(line.cache_read_tokens)),
  cache_write_tokens: column((line) => count(line.cache_write_tokens)),
  /** Includes the reasoning tokens. */
  output_tokens: column((line) => count(line.output_tokens)),
  reasoning_tokens: column((line) => count(line.reasoning_tokens)),
  usage_estimated: storedAs(
    'estimated',
    column((line) => Number(line.usage_estimated === true), isSet),
  ),
  /** If the request is `unpriced`, this is only the part that had rates. */
  cost_usd: storedAs('cost', column(readCost, toUsd)),
  unpriced: column((line) => Number(line.cost_usd === null || line.usage_unmeasured === true), isSet),
  price_version: column((line) => text(line.price_version)),
  attempts: column(readAttempts, showAttempts),
  usage_unmeasured: detail(
    (line) => line.usage_unmeasured,
    (isUnmeasured) => isUnmeasured ?? false,
  ),
  units: detail((line) => line.units, orNull),
  service_tier: detail((line) => line.service_tier, orNull),
  unpriced_items: detail((line) => line.unpriced_items, orEmpty),
  cache: sparse(column((line) => text(line.cache) as 'hit' | 'miss' | null, orNull)),
  cache_similarity: detail((line) => line.cache_similarity, orNull),
  saved_usd: storedAs('saved', sparse(column((line) => nanoUsd(line.saved_usd), toUsd))),
  saved_tokens: detail((line) => line.saved_tokens, orNull),
  guardrails: detail((line) => line.guardrails, orEmpty),
  parent_id: detail((line) => line.parent_id, orNull),
  object_id: storedAs(
    'object',
    detail(readObject, (object) => object?.id ?? null),
  ),
  skipped: detail((line) => line.skipped, orEmpty),
  dropped: detail((line) => line.dropped, orEmpty),
  token_cap: detail((line) => line.token_cap, orNull),
} satisfies Record<string, Field>;

type Kept<Storage, Stored, Shown> = Field<Stored, Shown> & { readonly storage: Storage };

function column<Stored, Shown = Stored>(
  read: (line: Line, source: string) => Stored,
  show?: (stored: Stored) => Shown,
): Kept<'column', NoInfer<Stored>, NoInfer<Shown>> {
  return { storage: 'column', read, show };
}

function sparse<Stored, Shown>(field: Field<Stored, Shown>): Kept<'sparse column', Stored, Shown> {
  return { ...field, storage: 'sparse column' };
}

function detail<Stored, Shown>(
  read: (line: RequestDetails) => Stored,
  show: (stored: Stored) => Shown,
): Kept<'details', Stored, Shown> {
  return { storage: 'details', read, show };
}

function storedAs<Name extends string, F extends Field>(name: Name, field: F): F & { readonly storedAs: Name } {
  return { ...field, storedAs: name };
}

function isSet(flag: number): boolean {
  return flag === 1;
}

function orNull<T>(value: T | undefined): T | null {
  return value ?? null;
}

function orEmpty<T>(value: T[] | undefined): T[] {
  return value ?? [];
}

function nanoUsd(value: unknown): number | null {
  const usd = number(value);
  return usd && count(toNanoUsd(usd));
}

function toUsd(cost: number | null): number | null {
  return typeof cost === 'number' ? cost / 1e9 : null;
}

function readTags(line: Line): string | null {
  const tags = list(line.tags);
  return tags && JSON.stringify(tags.map((tag) => required(text(tag))));
}

export function parseTags(json: string | null): string[] {
  return json === null ? [] : (JSON.parse(json) as string[]);
}

/** If the line has no total cost, returns the sum of what its attempts had rates for. */
function readCost(line: Line): number | null {
  const usd = number(line.cost_usd);
  if (usd !== null) return count(toNanoUsd(usd));
  const attempts = required(list(line.attempts)) as Line[];
  const costs = attempts.flatMap(({ cost_usd, partial_cost_usd }) => number(cost_usd ?? partial_cost_usd) ?? []);
  return costs.length === 0 ? null : count(costs.reduce((sum, part) => sum + toNanoUsd(part), 0));
}

/** The attempts are the line's last field, and these characters cannot appear unescaped inside a string. */
const ATTEMPTS = ',"attempts":[';

/** Cuts the attempts' JSON out of the line if their first `]` ends it, which is cheaper than serialising them again. */
function readAttempts(line: Line, source: string): string {
  const attempts = required(list(line.attempts));
  const split = source.indexOf(ATTEMPTS);
  const isLast = split > 0 && source.indexOf(']', split) === source.length - 2;
  return isLast ? source.slice(split + ATTEMPTS.length - 1, -1) : JSON.stringify(attempts);
}

function showAttempts(json: string): AttemptEntry[] {
  const attempts = JSON.parse(json) as StoredAttempt[];
  for (const attempt of attempts) if (attempt.usage_detail !== undefined) delete attempt.usage_detail;
  return attempts;
}

function readObject({ object }: RequestDetails): CreatedObject | undefined {
  if (object !== undefined) for (const value of [object.kind, object.id, object.provider]) required(text(value));
  return object;
}
