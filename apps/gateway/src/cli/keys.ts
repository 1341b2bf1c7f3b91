import type { KeyView, KeyWithSecret } from '@sluice/admin';
import type { Command } from 'commander';
import { list, toBody, withPolicyFlags, type PolicyFlags } from './policy-flags';
import { details, policyColumns, table } from './print';
import { remote } from './remote';

const OWN = ['team', 'role', 'rawProviders', 'expiresAt', 'name'];

const at = (id: string): string => `keys/${encodeURIComponent(id)}`;

export function addKeyCommands(keys: Command): void {
  remote(
    keys
      .command('list', { isDefault: true })
      .description('list keys (the default)')
      .option('--team <name>', "only this team's")
      .option('--revoked', 'those that are revoked too'),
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
      client.json<KeyWithSecret>('POST', 'keys', {}, { ...toBody(flags, OWN), name }),
    secretAlone,
  );
  remote(
    keys.command('show <id>').description('show a key'),
    (client, _flags, id) => client.json<KeyView>('GET', at(id)),
    details,
  );
  remote(
    withKeyFlags(keys.command('update <id>').description('change a key').option('--name <name>', 'its new name')),
    (client, flags: PolicyFlags, id) => client.json<KeyView>('PATCH', at(id), {}, toBody(flags, OWN)),
    details,
  );
  remote(
    keys
      .command('rotate <id>')
      .description('give a key a new secret, and print it')
      .option('--grace <duration>', 'how long the old one works (default: 24h)'),
    (client, { grace }: { grace?: string }, id) =>
      client.json<KeyWithSecret>('POST', `${at(id)}/rotate`, {}, { grace }),
    secretAlone,
  );
  remote(
    keys.command('revoke <id>').description('revoke a key, for good'),
    (client, _flags, id) => client.json<KeyView>('DELETE', at(id)),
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
function secretAlone({ key, ...view }: KeyWithSecret): string {
  console.error(`${details(view)}\n\nThe secret is shown this once:`);
  return key;
}
