import { accountsOf, attemptHoldersOf, toNanoUsd, type NanoUsd } from '@sluice/core';
import { parseTags, type AttemptEntry } from '../rows/fields';
import type { LedgerRow } from '../rows/row';

/** Returns what a request adds to the spend of each holder. */
export function chargesOf(row: LedgerRow): [holder: string, cost: NanoUsd][] {
  const { cost } = row;
  if (!cost) return [];
  const attempts = JSON.parse(row.attempts) as AttemptEntry[];
  const ofAttempts = attempts.flatMap(({ provider, model, charged_to, cost_usd, partial_cost_usd }) => {
    const own = attempts.length === 1 ? cost : toNanoUsd(cost_usd ?? partial_cost_usd ?? 0);
    return own === 0
      ? []
      : attemptHoldersOf(provider, model, charged_to).map((holder) => [holder, own] as [string, number]);
  });
  return [
    ...accountsOf(row, row.end_user, parseTags(row.tags)).map((holder) => [holder, cost] as [string, number]),
    ...ofAttempts,
  ];
}
