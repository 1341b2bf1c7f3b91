import type { KeyView, KeyWithSecret } from '@sluice/admin';
import type { Command } from 'commander';
import { toBody, type AccountFlags } from './account-body';
import { listCommand, listing, update } from './account-commands';
import type { AdminClient } from './admin-client';
import { NONE, list } from './flag-values';
import { keyId, segment, userId } from './names';
import { withPolicyFlags } from './policy-flags';
import { details, modelsText, policyColumns, printable } from './print';
import { remote } from './remote';

type KeyFlags = AccountFlags & { readonly user?: string; readonly name?: string };

export function addKeyCommands(keys: Command): void {
  remote(
    listCommand(keys, 'key')
      .option('--team <name>', "only this team's")
      .option('--user <user>', "only this user's")
      .option('--revoked', 'include revoked keys'),
    async (client, { team, user, revoked }: { team?: string; user?: string; revoked?: boolean }) =>
      client.all<KeyView>('keys', {
        team,
        user: user === undefined ? undefined : await userId(client, user),
        include_revoked: revoked,
      }),
    listing(
      (key) => ({
        id: key.id,
        name: key.name,
        team: key.team,
        role: key.role,
        status: key.status,
        models: modelsText(key.models),
        ...policyColumns(key),
        user: key.user,
      }),
      'There are no keys. "sluice keys create NAME" makes one.',
    ),
  );
  remote(
    withKeyFlags(keys.command('create <name>').description('make a key, and print its secret')),
    async (client, flags: KeyFlags, name) =>
      client.json<KeyWithSecret>('POST', 'keys', {}, { ...toBody(await withUserId(client, flags)), name }),
    printSecret,
  );
  remote(
    keys.command('show <key>').description('show a key, given its id or its name'),
    async (client, _flags, key) => client.json<KeyView>('GET', await keyPath(client, key)),
    keyDetails,
  );
  remote(
    withKeyFlags(keys.command('update <key>').description('change a key').option('--name <name>', 'its new name')),
    // A key must have a name, so `none` is a name like any other.
    async (client, { name, ...flags }: KeyFlags, key) =>
      update(client, { path: await keyPath(client, key) }, await withUserId(client, flags), { fields: { name } }),
    (key) => keyDetails(key as KeyView),
  );
  remote(
    keys
      .command('rotate <key>')
      .description('give a key a new secret, and print it')
      .option('--grace <duration>', 'how long the old one works (default: 24h)'),
    async (client, { grace }: { grace?: string }, key) =>
      client.json<KeyWithSecret>('POST', `${await keyPath(client, key)}/rotate`, {}, { grace }),
    printSecret,
  );
  remote(
    keys.command('revoke <key>').description('revoke a key permanently'),
    async (client, _flags, key) => client.json<KeyView>('DELETE', await keyPath(client, key)),
    ({ id }) => `The key ${id} is revoked.`,
  );
}

async function keyPath(client: AdminClient, key: string): Promise<string> {
  return `keys/${segment(await keyId(client, key))}`;
}

async function withUserId(client: AdminClient, flags: KeyFlags): Promise<KeyFlags> {
  const { user } = flags;
  return user === undefined || user === NONE ? flags : { ...flags, user: await userId(client, user) };
}

function withKeyFlags(command: Command): Command {
  return withPolicyFlags(
    command
      .option('--team <name>', 'its team, or none')
      .option('--user <user>', "its user's id, address or name, or none")
      .option('--role <role>', 'admin, viewer, team_admin or none')
      .option('--raw-providers <names>', 'the providers whose raw routes it may call, or none', list)
      .option('--expires-at <time>', 'such as 2027-01-31, or none'),
  );
}

function keyDetails(key: KeyView): string {
  const stop = key.stopped_by && `${key.stopped_by.kind} ${key.stopped_by.reason}`;
  return details({ ...key, stopped_by: stop, inherits: null });
}

/** Prints only the secret to standard output, so that a script can capture it. */
function printSecret({ key, warnings, ...view }: KeyWithSecret): string {
  const notes = warnings.map((warning) => `warning: ${printable(warning)}\n`).join('');
  console.error(`${keyDetails(view)}\n\n${notes}The secret is shown this once:`);
  return key;
}
