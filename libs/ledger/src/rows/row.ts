import { toNanoUsd, type Outcome, type RequestDetails } from '@sluice/core';

/** One request in the database. Input includes cached tokens, and output includes reasoning. */
export interface LedgerRow {
  readonly id: string;
  readonly time: number;
  readonly key_id: string;
  /** The team's id. */
  readonly team: string | null;
  readonly end_user: string | null;
  /** A JSON array. */
  readonly tags: string | null;
  readonly client_request_id: string | null;
  readonly endpoint: string;
  readonly model: string;
  readonly model_pattern: string | null;
  readonly stream: number;
  readonly status: number;
  readonly outcome: Outcome;
  readonly error_code: string | null;
  readonly error: string | null;
  readonly duration_ms: number;
  readonly first_token_ms: number | null;
  readonly overhead_ms: number | null;
  readonly input_tokens: number | null;
  readonly cache_read_tokens: number | null;
  readonly cache_write_tokens: number | null;
  readonly output_tokens: number | null;
  readonly reasoning_tokens: number | null;
  readonly estimated: number;
  /** If the row is `unpriced`, only the part that had rates. */
  readonly cost: number | null;
  readonly unpriced: number;
  readonly price_version: string | null;
  /** A JSON array. */
  readonly attempts: string;
  /** Most rows have none of these three, and are stored without binding them. */
  readonly cache?: string | null;
  readonly saved?: number | null;
  /** A JSON object, with the rest of the request's details. */
  readonly details?: string | null;
}

/** Nothing in it is trusted: one damaged line must not keep the rest from the database. */
type Line = Readonly<Record<string, unknown>>;

/** It is written as the last field, and these characters cannot stand unescaped in any text. */
const ATTEMPTS = ',"attempts":[';

/** Reads a line of the journal. Throws if it is not one. */
export function toRow(source: string): LedgerRow {
  const line = (source.includes('\\u') ? JSON.parse(source, storable) : JSON.parse(source)) as Line;
  const attempts = required(list(line.attempts)) as Line[];
  const tags = list(line.tags)?.map((tag) => required(text(tag)));
  const usd = number(line.cost_usd);
  const row = {
    id: required(text(line.id)),
    time: required(count(Date.parse(required(text(line.time))))),
    key_id: required(text(line.key_id)),
    team: text(line.team_id ?? line.team),
    end_user: text(line.end_user),
    tags: tags === undefined ? null : JSON.stringify(tags),
    client_request_id: text(line.client_request_id),
    endpoint: required(text(line.endpoint)),
    model: required(text(line.model)),
    model_pattern: text(line.model_pattern),
    stream: Number(line.stream === true),
    status: required(count(line.status)),
    outcome: required(text(line.outcome)) as Outcome,
    error_code: text(line.error_code),
    error: text(line.error),
    duration_ms: required(number(line.duration_ms)),
    first_token_ms: number(line.first_token_ms),
    overhead_ms: number(line.overhead_ms),
    input_tokens: count(line.input_tokens),
    cache_read_tokens: count(line.cache_read_tokens),
    cache_write_tokens: count(line.cache_write_tokens),
    output_tokens: count(line.output_tokens),
    reasoning_tokens: count(line.reasoning_tokens),
    estimated: Number(line.usage_estimated === true),
    cost: count(usd === null ? pricedPart(attempts) : toNanoUsd(usd)),
    unpriced: Number(line.cost_usd === null || line.usage_unmeasured === true),
    price_version: text(line.price_version),
    attempts: attemptsText(source, attempts),
  };
  const hasDetails =
    line.cache ??
    line.guardrails ??
    line.units ??
    line.service_tier ??
    line.unpriced_items ??
    line.usage_unmeasured ??
    line.parent_id ??
    line.object ??
    line.skipped ??
    line.token_cap ??
    line.dropped;
  return hasDetails === undefined ? row : Object.assign(row, readDetails(line));
}

/** They are cut from the line, if its one bracket after their name shows that they are all that follows. */
function attemptsText(source: string, attempts: readonly Line[]): string {
  const split = source.indexOf(ATTEMPTS);
  const isLast = split > 0 && source.indexOf(']', split) === source.length - 2;
  return isLast ? source.slice(split + ATTEMPTS.length - 1, -1) : JSON.stringify(attempts);
}

function readDetails(line: Line): Pick<LedgerRow, 'cache' | 'saved' | 'details'> {
  const { cache_similarity, saved_tokens, guardrails, units, usage_unmeasured, parent_id, object } = line;
  const made = object as Line | undefined;
  if (made !== undefined) for (const name of ['kind', 'id', 'provider']) required(text(made[name]));
  const usd = number(line.saved_usd);
  const details = JSON.stringify({
    cache_similarity,
    saved_tokens,
    guardrails,
    units,
    service_tier: line.service_tier,
    unpriced_items: line.unpriced_items,
    usage_unmeasured,
    parent_id,
    object,
    skipped: line.skipped,
    token_cap: line.token_cap,
    dropped: line.dropped,
  });
  return { cache: text(line.cache), saved: usd && count(toNanoUsd(usd)), details: details === '{}' ? null : details };
}

export function detailsOf({ details }: LedgerRow): RequestDetails {
  return details ? (JSON.parse(details) as RequestDetails) : {};
}

function text(value: unknown): string | null {
  return typeof value === 'string' ? value : absent(value);
}

function number(value: unknown): number | null {
  return Number.isFinite(value) ? (value as number) : absent(value);
}

function count(value: unknown): number | null {
  return Number.isSafeInteger(value) ? (value as number) : absent(value);
}

function list(value: unknown): unknown[] | null {
  return Array.isArray(value) ? value : absent(value);
}

function absent(value: unknown): null {
  return value === undefined || value === null ? null : malformed();
}

function required<T>(value: T | null): T {
  return value ?? malformed();
}

function malformed(): never {
  throw new Error('A field is missing, or of the wrong type.');
}

/** PostgreSQL takes no NUL in a text, and neither database takes half a surrogate pair. */
function storable(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.replaceAll('\0', '\ufffd').toWellFormed() : value;
}

function pricedPart(attempts: readonly Line[]): number | null {
  const costs = attempts.flatMap(({ cost_usd, partial_cost_usd }) => number(cost_usd ?? partial_cost_usd) ?? []);
  return costs.length === 0 ? null : costs.reduce((sum, usd) => sum + toNanoUsd(usd), 0);
}

export function tagsOf({ tags }: LedgerRow): string[] {
  return tags === null ? [] : (JSON.parse(tags) as string[]);
}
