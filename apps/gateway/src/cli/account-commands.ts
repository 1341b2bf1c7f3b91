import type { Command } from 'commander';
import { toBody, type AccountFlags, type CurrentBudgets } from './account-body';
import type { AdminClient, Query } from './admin-client';
import { segment } from './names';
import { details, table, type Row } from './print';
import { remote } from './remote';

/** Where the admin API keeps one account. */
export interface Location {
  readonly path: string;
  readonly query?: Query;
}

/** Describes a kind of account whose path ends in its name. */
export interface NamedKind<View> {
  readonly noun: string;
  readonly route: string;
  readonly withFlags: (command: Command) => Command;
  readonly columns: (view: View) => Row;
  /** The help text of the command `delete`. */
  readonly deletion: string;
}

/** Adds the commands `list`, `create`, `show`, `update` and `delete`. */
export function addNamedCommands<View extends { name: string }>(parent: Command, kind: NamedKind<View>): void {
  const { noun, route, withFlags } = kind;
  const path = (name: string): string => `${route}/${segment(name)}`;
  remote(
    listCommand(parent, noun),
    (client) => client.all<View>(route, {}),
    listing(kind.columns, `There are no ${noun}s. "sluice ${route} create NAME" makes one.`),
  );
  remote(
    withFlags(parent.command('create <name>').description(`make a ${noun}`)),
    (client, flags: AccountFlags, name) => client.json<View>('POST', route, {}, { ...toBody(flags), name }),
    details,
  );
  remote(
    parent.command('show <name>').description(`show a ${noun}`),
    (client, _flags, name) => client.json<View>('GET', path(name)),
    details,
  );
  remote(
    withFlags(parent.command('update <name>').description(`change a ${noun}`)),
    (client, flags: AccountFlags, name) => update(client, { path: path(name) }, flags),
    details,
  );
  remote(
    parent.command('delete <name>').description(kind.deletion),
    (client, _flags, name) => client.json<View>('DELETE', path(name)),
    ({ name }) => `The ${noun} ${name} is deleted.`,
  );
}

export function listCommand(parent: Command, noun: string): Command {
  return parent.command('list', { isDefault: true }).description(`list ${noun}s (the default)`);
}

export function listing<View>(columns: (view: View) => Row, whenEmpty: string): (page: { data: View[] }) => string {
  return ({ data }) => table(data.map(columns), whenEmpty);
}

/** Changes an account that exists. It is read first, because some flags change only a part of a budget. */
export async function update(
  client: AdminClient,
  { path, query = {} }: Location,
  flags: AccountFlags,
  { method = 'PATCH', fields = {} } = {},
): Promise<object> {
  const current = await client.json<CurrentBudgets>('GET', path, query);
  return client.json(method, path, query, { ...toBody(flags, current), ...fields });
}
