import { isoTime } from '@sluice/core';
import { KEY_HASH, NO_ALIAS, teamName } from '../accounts/names';
import { outerAccountsOf, narrow, policiesOf, type OuterAccount } from './outer-accounts';
import type { AccountConverter, Problem } from './account-converter';
import type { Row } from './litellm.repository';
import type { Report } from './report';
import { textOf, timeOf, type Source } from './source';
import type { ToolConverter } from './tool-converter';
import { BLOCKED, DASHBOARD, type WantedKey } from './wanted';
import { membershipOf } from './wanted-users';

/** The columns of a user that LiteLLM applies only to keys with no team. */
const PERSONAL = ['max_budget', 'soft_budget', 'budget_duration', 'models'];

export function wantedKeys(
  source: Source,
  converter: AccountConverter,
  tools: ToolConverter,
  now: number,
  report: Report,
): WantedKey[] {
  const all = source.all('keys');
  const rows = all.filter(({ team_id }) => team_id !== DASHBOARD);
  if (all.length > rows.length)
    report.add('Not imported', `Session keys of LiteLLM's dashboard: ${all.length - rows.length}`);
  const keys = rows.map((row) => ({ row, outer: outerAccountsOf(row, source, converter) }));
  const users = new Map<string, Set<Row>>();
  for (const { row, outer } of keys.filter(({ row }) => (timeOf(row.expires) ?? Infinity) > now))
    for (const { label } of outer) users.set(label, (users.get(label) ?? new Set<Row>()).add(row));
  return keys.flatMap(({ row, outer }) => {
    const isShared = (label: string): boolean =>
      (users.get(label)?.size ?? 0) > Number(users.get(label)?.has(row) ?? 0);
    if (KEY_HASH.test(row.token as string)) return tools.addTo(wantedKey(row, outer, isShared, source, converter), row);
    report.add(
      'Not imported',
      `key ${JSON.stringify(textOf(row.key_alias) ?? NO_ALIAS)}: its token is not a SHA-256 hash`,
    );
    return [];
  });
}

export function keyLabel(name: string, token: string): string {
  return `key ${name === NO_ALIAS ? name : JSON.stringify(name)} (${token.slice(0, 8)})`;
}

function wantedKey(
  row: Row,
  outer: readonly OuterAccount[],
  isShared: (label: string) => boolean,
  source: Source,
  converter: AccountConverter,
): WantedKey {
  let key = converter.referring(row, 'key');
  const reasons = [...(key.policy.blocked ? [BLOCKED] : []), ...key.problems.map(({ text }) => text)];
  const [teamId, user] = [row.team_id as string | null | undefined, source.get('users', row.user_id)];
  const teamRow = source.get('teams', teamId);
  const team = teamRow && converter.of(teamRow, 'team');
  const addProblems = (what: string, id: unknown, problems: readonly Problem[] = []): void =>
    void reasons.push(...problems.map(({ text }) => `its ${what} ${JSON.stringify(id)}: ${text}`));
  if (teamId && team === undefined) reasons.push(`its team ${JSON.stringify(teamId)} does not exist`);
  addProblems('team', teamId, team?.problems);
  const ofUser = user && converter.of(user, 'user').problems;
  addProblems(
    'user',
    row.user_id,
    ofUser?.filter(({ column }) => !teamId || !PERSONAL.includes(column)),
  );
  if (teamRow !== undefined && row.user_id != null)
    addProblems(
      'team membership',
      [row.user_id, teamId],
      membershipOf(row.user_id, teamRow, source, converter).problems,
    );
  for (const { label, account } of outer) {
    if (account === undefined) {
      reasons.push(`${label} does not exist`);
      continue;
    }
    const [narrowed, problems] = narrow(key, account, isShared(label), team?.policy);
    key = narrowed;
    reasons.push(...problems.map((problem) => `${label}: ${problem}`));
  }
  reasons.push(...policiesOf(row, source).map((name) => `the policy ${name} cannot be enforced by Sluice`));
  const expiry = timeOf(row.expires);
  if (row.expires != null && expiry === undefined) reasons.push('expires is not a time');

  const [token, name] = [row.token as string, [...(textOf(row.key_alias) ?? NO_ALIAS)].slice(0, 200).join('')];
  const { blocked, ...policy } = key.policy;
  const own = {
    name,
    expires_at: isoTime(expiry) ?? undefined,
    team: teamId ? teamName(teamId) : undefined,
  };
  const isAdmin = textOf(user?.user_role)?.startsWith('proxy_admin');
  return {
    label: keyLabel(name, token),
    token,
    userId: (row.user_id as string | null | undefined) || undefined,
    hint: /\.\.\.([!-~]{4})$/.exec(textOf(row.key_name) ?? '')?.[1] ?? '',
    settings: { ...policy, ...own },
    facts: {
      ...key.facts,
      user_id: textOf(row.user_id),
      organization_id: textOf(row.organization_id),
      created_by: textOf(row.created_by),
    },
    spend: key.spend,
    createdAt: timeOf(row.created_at),
    reasons,
    notes: [...key.notes, ...(isAdmin ? [`its user is a ${textOf(user?.user_role)}, and it is given no role`] : [])],
  };
}
