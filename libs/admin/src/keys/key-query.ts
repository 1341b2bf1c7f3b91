import { parseMoment } from '@sluice/core';
import type { KeySearch } from './key-search.repository';
import type { KeyQuery } from './key.dto';

/** Returns the order and the filters of a query that do not depend on who asks. */
export function toSearch(query: KeyQuery): Omit<KeySearch, 'after' | 'limit'> {
  const time = (text: string | undefined): number | undefined => (text === undefined ? undefined : parseMoment(text));
  return {
    includeRevoked: query.include_revoked,
    name: query.name,
    search: query.search?.trim().normalize(),
    expiresBefore: time(query.expires_before),
    expiresAfter: time(query.expires_after),
    hasExpiry: query.has_expiry,
    usedSince: time(query.used_since),
    unusedSince: time(query.unused_since),
    minBudgetUsed: query.min_budget_used === undefined ? undefined : query.min_budget_used / 100,
    sort: query.sort ?? 'created',
    isDescending: query.order === 'desc',
  };
}

export function dependsOnLedger({ sort, used_since, unused_since, min_budget_used }: KeyQuery): boolean {
  return (
    sort === 'last_used' || sort === 'budget_used' || (used_since ?? unused_since ?? min_budget_used) !== undefined
  );
}
