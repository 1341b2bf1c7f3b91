import { isRecord } from '@sluice/config';
import type { Facts, Member } from '../accounts/facts';
import { teamName, userTeamName } from '../accounts/names';
import type { ConvertedAccount, AccountConverter } from './account-converter';
import type { Row } from './litellm.repository';
import { textOf, timeOf, type Source } from './source';
import { BLOCKED, type WantedTeam } from './wanted';

export function wantedTeams(source: Source, converter: AccountConverter): WantedTeam[] {
  return source.all('teams').map((row) => {
    const [team_id, team_alias] = [row.team_id as string, textOf(row.team_alias)];
    const facts = { team_id, team_alias, organization_id: textOf(row.organization_id), members: membersOf(row) };
    return wanted(
      `team ${JSON.stringify(team_alias ?? team_id)}`,
      teamName(team_id),
      row,
      converter.of(row, 'team'),
      facts,
    );
  });
}

export function wantedUsers(source: Source, converter: AccountConverter): WantedTeam[] {
  return source.all('users').map((row) => {
    const user_id = row.user_id as string;
    const facts = {
      user_id,
      user_email: textOf(row.user_email),
      user_alias: textOf(row.user_alias),
      user_role: textOf(row.user_role),
    };
    return wanted(`user ${JSON.stringify(user_id)}`, userTeamName(user_id), row, converter.of(row, 'user'), facts);
  });
}

function wanted(label: string, name: string, row: Row, account: ConvertedAccount, facts: Facts): WantedTeam {
  const { blocked, ...settings } = account.policy;
  const { spend } = account;
  const notes = [
    ...account.notes,
    ...account.problems.map(({ text }) => `${text}. A key made for it later is not held to that`),
  ];
  const createdAt = timeOf(row.created_at);
  return {
    label,
    name,
    settings,
    facts: { ...account.facts, ...facts },
    spend,
    notes,
    createdAt,
    reasons: blocked ? [BLOCKED] : [],
  };
}

function membersOf({ members_with_roles: members }: Row): Member[] {
  return (Array.isArray(members) ? members : []).filter(isRecord).map(({ role, user_id, user_email }) => ({
    role: textOf(role) ?? 'user',
    user_id: textOf(user_id) ?? null,
    user_email: textOf(user_email) ?? null,
  }));
}
