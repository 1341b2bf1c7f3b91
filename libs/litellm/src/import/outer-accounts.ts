import { isRecord, type PolicySettings } from '@sluice/config';
import { ModelPattern } from '@sluice/core';
import { LIMITS } from '../accounts/read-budgets';
import type { ConvertedAccount, AccountConverter } from './account-converter';
import type { Row } from './litellm.repository';
import { listOf, type Source } from './source';

/**
 * A project, an organization or a key's own tag: a LiteLLM account that restricts a key, and that Sluice does not charge
 * the key's requests to. Other keys may share it.
 */
export interface OuterAccount {
  /** A label such as `its project "search"`, which is the same for all the keys that share the account. */
  readonly label: string;
  readonly account: ConvertedAccount | undefined;
}

export function outerAccountsOf(key: Row, source: Source, converter: AccountConverter): OuterAccount[] {
  const { user_id, team_id, project_id } = key;
  const team = source.get('teams', team_id);
  const found: OuterAccount[] = [];
  const add = (what: string, id: unknown, row: Row | undefined): void =>
    void found.push({ label: `its ${what} ${JSON.stringify(id)}`, account: row && converter.of(row, 'team') });
  if (project_id != null) add('project', project_id, source.get('projects', project_id));
  for (const id of new Set([key.organization_id, team?.organization_id].filter((id) => id != null))) {
    add('organization', id, source.get('organizations', id));
    const member = source.get('organizationMembers', user_id, id);
    if (member !== undefined) add('organization membership', [user_id, id], member);
  }
  for (const name of new Set([key, team].flatMap(tagsOf))) {
    const tag = source.get('tags', name);
    if (tag !== undefined) add('tag', name, { ...tag, models: [] });
  }
  return found;
}

/**
 * Copies an outer account's restrictions to the key, where the result is equivalent. A limit or a budget can move only if
 * it covers a single key, since several keys would each get the whole amount.
 */
export function narrow(
  key: ConvertedAccount,
  outer: ConvertedAccount,
  isShared: boolean,
  ofTeam: PolicySettings | undefined,
): [ConvertedAccount, string[]] {
  const policy: { -readonly [Name in keyof PolicySettings]: PolicySettings[Name] } = { ...key.policy };
  const problems = outer.problems.map(({ text }) => text);
  let { spend } = key;
  const { models, budget, blocked, guardrails = [] } = outer.policy;
  if (blocked) problems.push('is blocked');
  if (outer.policy.budgets !== undefined) problems.push('model_max_budget cannot be enforced by Sluice');
  if (guardrails.length > 0) policy.guardrails = [...new Set([...(policy.guardrails ?? []), ...guardrails])];
  if (models !== undefined && ![policy.models, ofTeam?.models].some((list) => isWithin(list, models))) {
    if (policy.models === undefined) policy.models = models;
    else problems.push("models lacks some of the key's");
  }
  for (const [name, column] of Object.entries(LIMITS) as [keyof typeof LIMITS, string][]) {
    const limit = outer.policy[name];
    if (limit !== undefined && isShared) problems.push(`${column} is shared with other keys`);
    else if (limit !== undefined) policy[name] = Math.min(limit, policy[name] ?? Infinity);
  }
  if (budget !== undefined && isShared) problems.push('max_budget is shared with other keys');
  else if (budget !== undefined && (policy.budget ?? policy.budgets?.find(({ model }) => !model)) !== undefined)
    problems.push('max_budget would be a second budget on the key');
  else if (budget !== undefined) [policy.budget, spend] = [budget, outer.spend];
  return [{ ...key, policy, spend }, problems];
}

/** Returns the LiteLLM policies whose guardrails LiteLLM applies to this key, for some or all of its requests. */
export function policiesOf(key: Row, source: Source): string[] {
  const team = source.get('teams', key.team_id);
  const reaches = (patterns: unknown, name: unknown): boolean =>
    listOf(patterns).length === 0 || listOf(patterns).some((pattern) => pattern === '*' || matches(pattern, name));
  return source
    .all('policies')
    .filter(
      ({ scope, keys, teams }) => scope === '*' || (reaches(keys, key.key_alias) && reaches(teams, team?.team_alias)),
    )
    .map(({ policy_name }) => JSON.stringify(policy_name));
}

/** LiteLLM's `*` can match an empty string, unlike Sluice's, so `ModelPattern` cannot be used here. */
function matches(pattern: string, name: unknown): boolean {
  if (typeof name !== 'string') return false;
  const literals = pattern.split('*').map((literal) => literal.replace(/[^\w]/g, '\\$&'));
  return new RegExp(`^${literals.join('.*')}$`, 's').test(name);
}

function isWithin(list: readonly string[] | undefined, outer: readonly string[]): boolean {
  return list?.every((name) => outer.some((pattern) => new ModelPattern(pattern).match(name))) ?? false;
}

function tagsOf(row: Row | undefined): string[] {
  return isRecord(row?.metadata) ? listOf(row.metadata.tags) : [];
}
