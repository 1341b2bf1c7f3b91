import { isRecord, type PolicySettings } from '@sluice/config';
import { ModelPattern } from '@sluice/core';
import { LIMITS } from '../accounts/read-grant';
import type { Holder, Holders } from './holders';
import type { Row } from './litellm.repository';
import { listOf, type Source } from './source';

/** Something beside its Sluice team that limits a key, and that other keys may share. */
export interface Above {
  /** Such as `its project "search"`. It is the same for all the keys that share it. */
  readonly label: string;
  readonly holder: Holder | undefined;
}

/** A user's budget and models hold only for keys that have no team. */
const WITHOUT_TEAM = ['max_budget', 'soft_budget', 'budget_duration', 'models'];

export function above(key: Row, source: Source, holders: Holders): Above[] {
  const { user_id, team_id, project_id } = key;
  const [team, user] = [source.get('teams', team_id), source.get('users', user_id)];
  const found: Above[] = [];
  const add = (what: string, id: unknown, row: Row | undefined): void =>
    void found.push({ label: `its ${what} ${JSON.stringify(id)}`, holder: row && holders.of(row, 'team') });
  if (team !== undefined && user !== undefined) {
    const { grant, problems, ...rest } = holders.of(user, 'user');
    const { rpm, tpm, max_concurrent, guardrails } = grant;
    const kept = problems.filter(({ column }) => !WITHOUT_TEAM.includes(column));
    found.push({
      label: userLabel(user_id),
      holder: { ...rest, grant: { rpm, tpm, max_concurrent, guardrails }, problems: kept },
    });
  }
  if (team !== undefined && user_id != null) {
    const member = source.get('teamMembers', user_id, team_id);
    const usual = isRecord(team.metadata) ? team.metadata.team_member_budget_id : undefined;
    add('team membership', [user_id, team_id], { ...member, budget_id: member?.budget_id ?? usual });
  }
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

export function userLabel(id: unknown): string {
  return `its user ${JSON.stringify(id)}`;
}

/**
 * Puts an outer holder's restrictions on the key, as far as that is exact. A limit or a budget can be moved only to the
 * one key that it covers: several keys would each have all of it.
 */
export function narrow(
  key: Holder,
  outer: Holder,
  isShared: boolean,
  ofTeam: PolicySettings | undefined,
): [Holder, string[]] {
  const grant: { -readonly [Name in keyof PolicySettings]: PolicySettings[Name] } = { ...key.grant };
  const problems = outer.problems.map(({ text }) => text);
  let { spend } = key;
  const { models, budget, blocked, guardrails = [] } = outer.grant;
  if (blocked) problems.push('is blocked');
  if (guardrails.length > 0) grant.guardrails = [...new Set([...(grant.guardrails ?? []), ...guardrails])];
  if (models !== undefined && ![grant.models, ofTeam?.models].some((list) => isWithin(list, models))) {
    if (grant.models === undefined) grant.models = models;
    else problems.push("models lacks some of the key's");
  }
  for (const [name, column] of Object.entries(LIMITS) as [keyof typeof LIMITS, string][]) {
    const limit = outer.grant[name];
    if (limit !== undefined && isShared) problems.push(`${column} is shared with other keys`);
    else if (limit !== undefined) grant[name] = Math.min(limit, grant[name] ?? Infinity);
  }
  if (budget !== undefined && isShared) problems.push('max_budget is shared with other keys');
  else if (budget !== undefined && grant.budget !== undefined)
    problems.push('max_budget would be a second budget on the key');
  else if (budget !== undefined) [grant.budget, spend] = [budget, outer.spend];
  return [{ ...key, grant, spend }, problems];
}

/** The policies whose guardrails LiteLLM applies to this key, for some or all of its requests. */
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

/** LiteLLM's star may stand for nothing, and ours may not. */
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
