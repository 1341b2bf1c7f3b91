import type { CustomerView } from '@sluice/admin';
import type { Command } from 'commander';
import { toBody, type AccountFlags } from './account-body';
import { listCommand, listing, update } from './account-commands';
import type { Query } from './admin-client';
import { segment } from './names';
import { withAccountFlags } from './policy-flags';
import { details, policyColumns } from './print';
import { remote } from './remote';

type CustomerFlags = AccountFlags & { readonly team?: string };

const customerPath = (id: string): string => `customers/${segment(id)}`;

export function addCustomerCommands(customers: Command): void {
  const command = (name: string, description: string): Command =>
    customers
      .command(`${name} <id>`)
      .description(description)
      .option('--team <name>', 'the team whose customer it is (default: the record for every team)');
  remote(
    listCommand(customers, 'stored customer')
      .option('--team <name>', "only this team's")
      .option('--search <text>', 'only those whose id starts with this text'),
    (client, flags: Query) => client.all<CustomerView>('customers', flags),
    listing((customer) => {
      const { id, name, team, shared, blocked } = customer;
      const status = blocked ? 'blocked' : 'active';
      return { id, name, team: team ?? (shared ? '(shared)' : '(each)'), status, ...policyColumns(customer) };
    }, 'There are no stored customers. "sluice customers create ID" stores one.'),
  );
  remote(
    withCustomerFlags(command('create', 'store settings for the end user that requests name by this id')),
    (client, { team, ...flags }: CustomerFlags, id) =>
      client.json<CustomerView>('POST', 'customers', {}, { ...toBody(flags), id, team }),
    details,
  );
  remote(
    command('show', 'show a customer').option(
      '--effective',
      'show what it gets with defaults, even if it has no record',
    ),
    (client, flags: Query, id) => client.json<CustomerView>('GET', customerPath(id), flags),
    details,
  );
  remote(
    withCustomerFlags(command('update', 'change a customer')),
    (client, { team, ...flags }: CustomerFlags, id) =>
      update(client, { path: customerPath(id), query: { team } }, flags),
    details,
  );
  remote(
    command('delete', "delete a customer's settings, so that the defaults apply to it again"),
    (client, flags: Query, id) => client.json<CustomerView>('DELETE', customerPath(id), flags),
    ({ id }) => `The settings of the customer ${id} are deleted.`,
  );
}

function withCustomerFlags(command: Command): Command {
  return withAccountFlags(command)
    .option('--name <name>', 'a display name, or none')
    .option('--shared', 'make all teams draw on one budget and one set of limits')
    .option('--no-shared', 'apply them in each team separately');
}
