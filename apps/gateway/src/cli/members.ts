import type { MemberView } from '@sluice/admin';
import type { Command } from 'commander';
import { toBody, type AccountFlags } from './account-body';
import { listCommand, listing, update } from './account-commands';
import type { AdminClient } from './admin-client';
import { segment, userId } from './names';
import { withPolicyFlags } from './policy-flags';
import { details, modelsText, policyColumns } from './print';
import { remote } from './remote';

export function addMemberCommands(members: Command): void {
  remote(
    listCommand(members, 'member').argument('<team>'),
    (client, _flags, team) => client.all<MemberView>(membersPath(team), {}),
    listing((member) => {
      const { user, email, name, added_by } = member;
      const status = member.blocked ? 'blocked' : 'active';
      return { user, email, name, added_by, status, models: modelsText(member.models), ...policyColumns(member) };
    }, 'The team has no members. "sluice members add TEAM USER" adds one.'),
  );
  remote(
    withPolicyFlags(members.command('add <team> <user>').description('add a user to a team')),
    async (client, flags: AccountFlags, team, user) =>
      client.json<MemberView>('PUT', await memberPath(client, team, user), {}, toBody(flags)),
    details,
  );
  remote(
    members.command('show <team> <user>').description('show a membership'),
    async (client, _flags, team, user) => client.json<MemberView>('GET', await memberPath(client, team, user)),
    details,
  );
  remote(
    withPolicyFlags(members.command('update <team> <user>').description('change what a user may do in a team')),
    async (client, flags: AccountFlags, team, user) =>
      update(client, { path: await memberPath(client, team, user) }, flags, { method: 'PUT' }),
    details,
  );
  remote(
    members.command('remove <team> <user>').description("remove a user from a team, which stops the user's keys in it"),
    async (client, _flags, team, user) => client.json<MemberView>('DELETE', await memberPath(client, team, user)),
    ({ user, email, team }) => `The user ${email ?? user} is no longer in the team ${team}.`,
  );
}

function membersPath(team: string): string {
  return `teams/${segment(team)}/members`;
}

async function memberPath(client: AdminClient, team: string, user: string): Promise<string> {
  return `${membersPath(team)}/${await userId(client, user)}`;
}
