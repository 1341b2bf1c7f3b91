import { isRecord } from '@sluice/config';
import { toNanoUsd } from '@sluice/core';
import { teamName } from '../accounts/names';
import type { AccountConverter, ConvertedAccount } from './account-converter';
import type { Row } from './litellm.repository';
import { memberBudgetIdOf, textOf, type Source } from './source';
import { DASHBOARD, wantedKeyOwner, type Wanted, type WantedUser } from './wanted';

/** The id of the row in LiteLLM's table of users that holds the spend of the whole proxy. */
export const PROXY_USER = 'litellm-proxy-budget';

/** A user that some row names. */
interface Named {
  email?: string;
  hasTeamKeys?: boolean;
  /** The user's role in each team, by the team's row. There is none if the team does not list the user. */
  readonly roles: Map<Row, string | undefined>;
}

/** Returns the number of users, and converts each as it is asked for. A user may only be named by a key or a team. */
export function wantedUsers(
  source: Source,
  converter: AccountConverter,
): { length: number; slice(from: number, to: number): WantedUser[] } {
  const all = [...findUsers(source)];
  return {
    length: all.length,
    slice: (from, to) => all.slice(from, to).map(([id, named]) => wantedUser(id, named, source, converter)),
  };
}

/** Converts a membership with the budget that is in effect for it, which may be the team's default. */
export function membershipOf(
  userId: unknown,
  team: Row,
  source: Source,
  converter: AccountConverter,
): ConvertedAccount {
  const member = source.get('teamMembers', userId, team.team_id);
  return converter.of({ ...member, budget_id: member?.budget_id ?? memberBudgetIdOf(team) }, 'team');
}

function findUsers(source: Source): Map<string, Named> {
  const users = new Map<string, Named>();
  const named = (id: string): Named => users.get(id) ?? (users.set(id, { roles: new Map() }).get(id) as Named);
  const rows = source.all('users').filter(({ user_id }) => user_id !== PROXY_USER);
  const byEmail = new Map(rows.map(({ user_id, user_email }) => [user_email, user_id as string]));
  for (const { user_id } of rows) named(user_id as string);
  for (const team of source.all('teams'))
    for (const member of (Array.isArray(team.members_with_roles) ? team.members_with_roles : []).filter(isRecord)) {
      const email = textOf(member.user_email);
      const id = textOf(member.user_id) ?? (email && (byEmail.get(email) ?? email));
      if (id === undefined) continue;
      named(id).roles.set(team, textOf(member.role) ?? 'user');
      named(id).email ??= email;
    }
  for (const { user_id, team_id, token } of [...source.all('keys'), ...source.all('teamMembers')]) {
    if (!user_id || team_id === DASHBOARD) continue;
    const [user, team] = [named(user_id as string), source.get('teams', team_id)];
    if (team !== undefined && !user.roles.has(team)) user.roles.set(team, undefined);
    if (team !== undefined && token !== undefined) user.hasTeamKeys = true;
  }
  return users;
}

function wantedUser(
  userId: string,
  { email, hasTeamKeys, roles }: Named,
  source: Source,
  converter: AccountConverter,
): WantedUser {
  const found = source.get('users', userId);
  const row = found ?? {};
  const account = converter.of(row, 'user');
  const { models, budget } = account.policy;
  const facts = {
    user_id: userId,
    user_email: textOf(row.user_email) ?? email,
    user_alias: textOf(row.user_alias),
    user_role: textOf(row.user_role),
    implied: found === undefined || undefined,
  };
  // A budget of zero is how LiteLLM confines a user to team keys. In Sluice, a user's budget covers those keys too.
  const isTeamsOnly = hasTeamKeys && budget?.usd === 0;
  const own = {
    name: facts.user_alias ?? userId,
    models: undefined,
    personal_models: isTeamsOnly ? [] : models,
    budget: isTeamsOnly ? undefined : budget,
  };
  const label = `user ${JSON.stringify(userId)}`;
  const wanted = wantedKeyOwner(label, row, account, facts, own);
  const isSpent = hasTeamKeys && own.budget && account.spend.total >= toNanoUsd(own.budget.usd);
  const memberships = [...roles].map(([team, role]): [string, Wanted] => {
    const member = membershipOf(userId, team, source, converter);
    const budgetId = source.get('teamMembers', userId, team.team_id)?.budget_id;
    // The team holds the default, apart from any budgets for one model.
    const isDefault = budgetId == null || budgetId === memberBudgetIdOf(team);
    const shown = isDefault ? { ...member, policy: { budgets: member.policy.budgets }, facts: {} } : member;
    const ofTeam = `${label} in team ${JSON.stringify(team.team_id)}`;
    return [
      teamName(team.team_id as string),
      wantedKeyOwner(ofTeam, {}, shown, { role, implied: role === undefined || undefined }),
    ];
  });
  return {
    ...wanted,
    notes: [
      ...wanted.notes,
      ...(isSpent ? ["max_budget is spent, which in Sluice also stops the user's team keys"] : []),
    ],
    userId,
    memberships: new Map(memberships),
  };
}
