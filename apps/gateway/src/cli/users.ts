import type { UserView } from '@sluice/admin';
import type { Command } from 'commander';
import { toBody, type AccountFlags } from './account-body';
import { listCommand, listing, update } from './account-commands';
import type { AdminClient, Query } from './admin-client';
import { list, modelList } from './flag-values';
import { userId } from './names';
import { withPolicyFlags } from './policy-flags';
import { details, modelsText, policyColumns } from './print';
import { remote } from './remote';

export function addUserCommands(users: Command): void {
  remote(
    listCommand(users, 'user')
      .option('--team <name>', "only this team's members")
      .option('--search <text>', 'only those whose address, name or metadata has this text'),
    (client, flags: Query) => client.all<UserView>('users', flags),
    listing((user) => {
      const { id, email, name, teams, status } = user;
      return { id, email, name, teams, status, models: modelsText(user.models), ...policyColumns(user) };
    }, 'There are no users. "sluice users create ADDRESS" makes one.'),
  );
  remote(
    withUserFlags(users.command('create [address]').description('make a user, who needs an email address or --name')),
    (client, flags: AccountFlags, email) => client.json<UserView>('POST', 'users', {}, { ...toBody(flags), email }),
    details,
  );
  remote(
    users.command('show <user>').description('show a user, given an id, an address or a name'),
    async (client, _flags, user) => client.json<UserView>('GET', await userPath(client, user)),
    details,
  );
  remote(
    withUserFlags(
      users.command('update <user>').description('change a user').option('--email <address>', 'a new address, or none'),
    ),
    async (client, flags: AccountFlags, user) => update(client, { path: await userPath(client, user) }, flags),
    details,
  );
  remote(
    users.command('delete <user>').description("delete a user, and revoke the user's keys"),
    async (client, _flags, user) => client.json<UserView>('DELETE', await userPath(client, user)),
    ({ id, email, name }) => `The user ${email ?? name ?? ''} (${id}) is deleted.`,
  );
}

async function userPath(client: AdminClient, user: string): Promise<string> {
  return `users/${await userId(client, user)}`;
}

function withUserFlags(command: Command): Command {
  return withPolicyFlags(
    command
      .option('--name <name>', 'a display name, or none')
      .option('--teams <names>', "all the user's teams, with commas between them, or none", list)
      .option('--personal-models <names>', 'like --models, but only outside teams', modelList),
  );
}
