import type { Schemas } from '../api/client';
import { pathWith } from '../filters/use-url-state';

export type Kind = 'key' | 'user' | 'member' | 'team' | 'customer' | 'tag' | 'provider' | 'organization';

/** An account of any kind. Every kind can have budgets, and `hasPart` says what else it can have. */
export type Account = Pick<Schemas['TeamView'], 'source' | 'version' | 'budget' | 'budgets'> &
  Partial<
    Pick<
      Schemas['TeamView'],
      | keyof Schemas['RateView']
      | 'models'
      | 'tools'
      | 'tools_only_limit'
      | 'guardrails'
      | 'blocked'
      | 'metadata'
      | 'created_at'
    >
  > &
  // Only a key has these, which say what its user, its team and the organization add.
  Partial<Pick<Schemas['KeyView'], 'stopped_by' | 'inherits'>> & {
    readonly status?: Schemas['KeyView']['status'] | Schemas['UserView']['status'];
  };

type Part = 'models' | 'tools' | 'limits' | 'guardrails' | 'blocked';

const ALL_PARTS: readonly Part[] = ['models', 'tools', 'limits', 'guardrails', 'blocked'];

const PARTS: Readonly<Record<Kind, readonly Part[]>> = {
  key: ALL_PARTS,
  user: ALL_PARTS,
  member: ALL_PARTS,
  team: ALL_PARTS,
  customer: ['limits', 'blocked'],
  tag: ['limits', 'blocked'],
  provider: [],
  organization: ['models', 'tools', 'limits'],
};

export function isKind(text: string | undefined): text is Kind {
  return text !== undefined && Object.hasOwn(PARTS, text);
}

/** True for the kinds that get a default budget and default limits from a team or the organization. */
export function hasDefaults(kind: string | undefined): boolean {
  return kind === 'user' || kind === 'member' || kind === 'customer';
}

export function hasPart(kind: Kind, part: Part): boolean {
  return PARTS[kind].includes(part);
}

/** Returns the path of an account's page. A member is named by the user's id and `team`, and a customer may have a team. */
export function accountPath(kind: Kind, id: string, team?: string | null): string {
  const segment = encodeURIComponent(id);
  if (kind === 'organization') return '/organization';
  if (kind === 'member') return `${accountPath('team', team ?? '')}/members/${segment}`;
  // A customer's id is arbitrary text, which survives in a query and may not in a path.
  if (kind === 'customer') return pathWith('/customers/show', { id, team });
  return `${kind === 'tag' || kind === 'provider' ? '/organization' : ''}/${kind}s/${segment}`;
}
