import { api, dataOf, type Schemas } from '../api/client';
import type { Page } from '../api/lists';
import type { paths } from '../api/schema';
import { findUserId } from '../users/user-names';

export type Key = Schemas['KeyView'];
type Query = NonNullable<paths['/admin/v1/keys']['get']['parameters']['query']>;
type Choices = Readonly<Record<string, readonly [label: string, query: () => Query]>>;

const inDays = (days: number): string => new Date(Date.now() + days * 86_400_000).toISOString();

/** The choices of each drop-down list, by its name in the URL. The empty value is the default. */
export const KEY_CHOICES = {
  expires: {
    '': ['Any expiry', () => ({})],
    past: ['Expired', () => ({ expires_before: inDays(0) })],
    '7d': ['Expires in 7 days', () => ({ expires_after: inDays(0), expires_before: inDays(7) })],
    '30d': ['Expires in 30 days', () => ({ expires_after: inDays(0), expires_before: inDays(30) })],
    never: ['Never expires', () => ({ has_expiry: false })],
  },
  used: {
    '': ['Any last use', () => ({})],
    today: ['Used today (UTC)', () => ({ used_since: inDays(0) })],
    '7d': ['Used in 7 days', () => ({ used_since: inDays(-7) })],
    'not-30d': ['Unused for 30 days', () => ({ unused_since: inDays(-30) })],
    'not-90d': ['Unused for 90 days', () => ({ unused_since: inDays(-90) })],
    never: ['Never used', () => ({ unused_since: '1970-01-01' })],
  },
  budget: {
    '': ['Any budget', () => ({})],
    half: ['50% used or more', () => ({ min_budget_used: 50 })],
    most: ['80% used or more', () => ({ min_budget_used: 80 })],
    all: ['Budget used up', () => ({ min_budget_used: 100 })],
  },
  sort: {
    '': ['Oldest first', () => ({})],
    newest: ['Newest first', () => ({ order: 'desc' })],
    expires: ['Earliest expiry first', () => ({ sort: 'expires' })],
    used: ['Latest use first', () => ({ sort: 'last_used', order: 'desc' })],
    unused: ['Longest unused first', () => ({ sort: 'last_used' })],
    budget: ['Fullest budget first', () => ({ sort: 'budget_used', order: 'desc' })],
  },
} satisfies Record<string, Choices>;

export type ChoiceName = keyof typeof KEY_CHOICES;

export const CHOICE_NAMES = Object.keys(KEY_CHOICES) as ChoiceName[];

export interface KeyListFilter extends Readonly<Partial<Record<ChoiceName, string>>> {
  readonly team?: string;
  /** A user's id, address or name. */
  readonly user?: string;
  readonly search?: string;
  readonly withRevoked?: boolean;
}

export async function readKeys(filter: KeyListFilter, cursor: string | undefined, limit: number): Promise<Page<Key>> {
  const { team, user, search, withRevoked } = filter;
  const query: Query = { team, user: await findUserId(user), search, include_revoked: withRevoked, cursor, limit };
  for (const name of CHOICE_NAMES) Object.assign(query, (KEY_CHOICES[name] as Choices)[filter[name] ?? '']?.[1]());
  return dataOf(api.GET('/admin/v1/keys', { params: { query } }));
}
