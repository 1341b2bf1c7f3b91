import type { Schemas } from '../api/client';

type Stop = Schemas['KeyStop'];

/** The word for each kind of account that a key's requests are charged to. */
export const ACCOUNT_NOUNS: Readonly<Record<Stop['kind'], string>> = {
  key: 'Key',
  user: 'User',
  member: 'Membership',
  team: 'Team',
  organization: 'Organization',
};

const REASONS: Readonly<Record<Stop['reason'], readonly [label: string, predicate: string]>> = {
  blocked: ['blocked', 'is blocked'],
  over_budget: ['over budget', 'has used up a budget'],
  missing: ['gone', 'no longer exists'],
  denied: ['denied', 'is listed under denied_keys in the config'],
};

/** Returns text such as "Team blocked". */
export function stopLabel({ kind, reason }: Stop): string {
  return `${ACCOUNT_NOUNS[kind]} ${REASONS[reason][0]}`;
}

export function stopSentence({ kind, reason }: Stop): string {
  const subject =
    kind === 'key' ? 'it' : kind === 'organization' ? 'the organization' : `its ${ACCOUNT_NOUNS[kind].toLowerCase()}`;
  return `This key's requests are refused, because ${subject} ${REASONS[reason][1]}.`;
}
