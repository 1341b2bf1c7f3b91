import { LRUCache } from 'lru-cache';
import { toPolicy, type KeySettings } from '@sluice/config';
import type { Policy } from '@sluice/core';
import type { Privileges } from './principal';

/** What a stored key may do. */
export interface KeyTerms extends Privileges {
  readonly policy: Policy;
}

const known = new LRUCache<string, KeyTerms>({ maxSize: 2 ** 20, sizeCalculation: (_terms, text) => text.length });

/** Keys with the same terms share one object, since most of many keys differ only in their names. */
export function termsOf(settings: KeySettings): KeyTerms {
  const terms = {
    policy: toPolicy(settings),
    role: settings.role,
    rawProviders: settings.raw_providers,
    isDelegated: settings.delegated,
  };
  const text = JSON.stringify(terms);
  const shared = known.get(text);
  if (shared === undefined) known.set(text, terms);
  return shared ?? terms;
}
