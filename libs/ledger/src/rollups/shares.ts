import { storableText, toNanoUsd } from '@sluice/core';
import type { AttemptEntry } from '../rows/fields';
import { modelOf, type ReportedRow } from '../rows/stored-row';
import { TARGET_COLUMNS, amountsOf, toTargetAmounts, type TargetSums } from './amounts';

/** Where an attempt went. Both names are empty for a request that made none, such as a cache hit. */
export interface ServedTarget {
  readonly provider: string;
  readonly model: string;
}

/** The part of a request that counts under one target. The shares of a request add up to the request. */
export interface Share extends ServedTarget {
  /** The amounts of the `TARGET_COLUMNS`. */
  readonly amounts: readonly number[];
  readonly chargedTo?: readonly string[];
}

/** Matches the start of a list that has one attempt, with no escapes in its names and no nested value. */
const PLAIN_ATTEMPT = /^\[\{"provider":"[^"\\]*","model":"[^"\\]*"(?=[^[{]*$)/;

/**
 * Returns a text that is equal for requests whose whole usage belongs to the same one target, without parsing their
 * attempts. Returns `undefined` for the few requests that need `sharesOf`.
 */
export function plainTargetKey({ attempts }: ReportedRow): string | undefined {
  return attempts === '[]' ? attempts : PLAIN_ATTEMPT.exec(attempts)?.[0];
}

/** Returns the target of a request that has a `plainTargetKey`. */
export function plainTarget(row: ReportedRow, key: string): ServedTarget {
  const [, , , provider, , , , model] = key.split('"');
  return targetOf(row, { provider, model });
}

/**
 * Splits a request by target. Each billed attempt has its own tokens and cost, and the request itself counts under its
 * last attempt. `AttemptsSql` is the same in SQL.
 */
export function sharesOf(row: ReportedRow): Share[] {
  const attempts = JSON.parse(row.attempts) as (Partial<AttemptEntry> | null)[];
  const whole = toTargetAmounts(amountsOf(row));
  if (attempts.length <= 1)
    return [{ ...targetOf(row, attempts[0]), amounts: whole, chargedTo: holdersOf(attempts[0]) }];
  return attempts.flatMap((attempt, i) => {
    const isLast = i === attempts.length - 1;
    if (!isLast && attempt?.input_tokens === undefined) return [];
    const own = ownAmounts(attempt ?? {});
    const amounts = TARGET_COLUMNS.map((name, at) => own[name] ?? (isLast ? (whole[at] as number) : 0));
    return { ...targetOf(row, attempt), amounts, chargedTo: holdersOf(attempt) };
  });
}

function ownAmounts(attempt: Partial<AttemptEntry>): Partial<TargetSums> {
  return {
    input_tokens: attempt.input_tokens ?? 0,
    cache_read_tokens: attempt.cache_read_tokens ?? 0,
    cache_write_tokens: attempt.cache_write_tokens ?? 0,
    output_tokens: attempt.output_tokens ?? 0,
    reasoning_tokens: attempt.reasoning_tokens ?? 0,
    cost: toNanoUsd(attempt.cost_usd ?? attempt.partial_cost_usd ?? 0),
    estimated_attempts: Number(attempt.usage_estimated === true),
    unpriced_attempts: Number(attempt.input_tokens !== undefined && attempt.cost_usd == null),
  };
}

/** A name that a client may have made up counts under its wildcard, as the request's own model does. */
function targetOf(row: ReportedRow, attempt: Partial<ServedTarget> | null | undefined): ServedTarget {
  const { provider, model } = attempt ?? {};
  if (typeof provider !== 'string' || typeof model !== 'string') return { provider: '', model: '' };
  const reported = modelOf(row);
  return { provider: storableText(provider), model: reported === row.model ? storableText(model) : reported };
}

function holdersOf(attempt: Partial<AttemptEntry> | null | undefined): string[] | undefined {
  return Array.isArray(attempt?.charged_to) ? attempt.charged_to : undefined;
}
