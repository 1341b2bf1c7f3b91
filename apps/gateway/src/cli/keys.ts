import type { KeyView, KeyWithSecret } from '@sluice/admin';
import type { Command } from 'commander';
import { list, toBody, withPolicyFlags, type PolicyFlags } from './policy-flags';
import { details, policyColumns, table } from './print';
import { remote } from './remote';

const KEY_FLAGS = ['team', 'role', 'rawProviders', 'expiresAt', 'name'];

const keyPath = (id: string): string => `keys/${encodeURIComponent(id)}`;

export function addKeyCommands(keys: Command): void {
  remote(
    keys
      .command('list', { isDefault: true })
      .description('list keys (the default)')
      .option('--team <name>', "only this team's")
      .option('--revoked', 'include revoked keys'),
    (client, flags: { team?: string; revoked?: boolean }) =>
      client.all<{ data: KeyView[]; next_cursor: null }>('keys', { team: flags.team, include_revoked: flags.revoked }),
    ({ data }) =>
      table(
        data.map((key) => ({
          id: key.id,
          name: key.name,
          team: key.team,
          role: key.role,
          status: key.status,
          ...policyColumns(key),
        })),
        'There are no keys. "sluice keys create NAME" makes one.',
      ),
  );
  remote(
    withKeyFlags(keys.command('create <name>').description('make a key, and print its secret')),
    (client, flags: PolicyFlags, name) =>
      client.json<KeyWithSecret>('POST', 'keys', {}, { ...toBody(flags, KEY_FLAGS), name }),
    printSecret,
  );
  remote(
    keys.command('show <id>').description('show a key'),
    (client, _flags, id) => client.json<KeyView>('GET', keyPath(id)),
    details,
  );
  remote(
    withKeyFlags(keys.command('update <id>').description('change a key').option('--name <name>', 'its new name')),
    (client, flags: PolicyFlags, id) => client.json<KeyView>('PATCH', keyPath(id), {}, toBody(flags, KEY_FLAGS)),
    details,
  );
  remote(
    keys
      .command('rotate <id>')
      .description('give a key a new secret, and print it')
      .option('--grace <duration>', 'how long the old one works (default: 24h)'),
    (client, { grace }: { grace?: string }, id) =>
      client.json<KeyWithSecret>('POST', `${keyPath(id)}/rotate`, {}, { grace }),
    printSecret,
  );
  remote(
    keys.command('revoke <id>').description('revoke a key permanently'),
    (client, _flags, id) => client.json<KeyView>('DELETE', keyPath(id)),
    ({ id }) => `The key ${id} is revoked.`,
  );
}

function withKeyFlags(command: Command): Command {
  return withPolicyFlags(
    command
      .option('--team <name>', 'its team, or none')
      .option('--role <role>', 'admin, viewer, team_admin or none')
      .option('--raw-providers <names>', 'the providers whose raw routes it may call, or none', list)
      .option('--expires-at <time>', 'such as 2027-01-31, or none'),
  );
}

/** Prints only the secret to standard output, so that a script can capture it. */
function printSecret({ key, ...view }: KeyWithSecret): string {
  console.error(`${details(view)}\n\nThe secret is shown this once:`);
  return key;
}
