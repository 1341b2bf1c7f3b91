import { memberAccount, teamsOf, userAccount, type AccountDirectory } from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import type { Account } from '@sluice/core';

/** Returns each list of accounts that the principal can act under. A member has one for each of their teams. */
export async function accountListsOf(
  { accounts, confinedTo, confinedToUser }: Principal,
  directory: AccountDirectory,
): Promise<(readonly Account[])[]> {
  if (confinedToUser === undefined) return [accounts.filter(({ kind }) => kind === 'team' && confinedTo !== undefined)];
  const user = await directory.users.fetch(confinedToUser);
  if (user === undefined) return [];
  // The session has no team, so its own account for the user includes `personal_models`, which teams ignore.
  const inTeams = userAccount(user, directory.named.organization.policy);
  const lists = teamsOf(user, directory).map((team) => [
    ...accounts.map((account) => (account.kind === 'user' ? inTeams : account)),
    team,
    ...user.memberships.flatMap((member) => (member.team === team.id ? memberAccount(user, member, team) : [])),
  ]);
  return lists.length === 0 ? [accounts] : lists;
}
