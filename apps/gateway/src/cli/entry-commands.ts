import type { EntryView } from '@sluice/admin';
import type { Command } from 'commander';
import { listCommand, listing } from './account-commands';
import type { EntryFlags } from './entry-fields';
import { segment } from './names';
import { details, type Row } from './print';
import { remote } from './remote';

/** Describes a kind of entry in the catalog. */
export interface EntryKind<View> {
  readonly noun: string;
  readonly article?: 'an';
  readonly route: string;
  readonly withFlags: (command: Command) => Command;
  readonly columns: (view: View) => Row;
}

export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function withFieldFlags(command: Command): Command {
  return command
    .option('--file <path>', "YAML or JSON with the entry's fields, as in the config file, or - for standard input")
    .option('--set <field=value>', "any of the file's fields; a list or a mapping in YAML; none removes it", repeated);
}

/** The parser is loaded on demand, so that other commands start quickly. */
export async function readFields(flags: EntryFlags): Promise<Record<string, unknown>> {
  return (await import('./entry-fields.js')).fieldsOf(flags);
}

/** Adds the commands `list`, `create`, `show`, `update` and `delete`. */
export function addEntryCommands<View extends EntryView>(parent: Command, kind: EntryKind<View>): void {
  const { noun, article = 'a', route } = kind;
  const path = (name: string): string => `${route}/${segment(name)}`;
  const editing = (command: string, description: string): Command =>
    withFieldFlags(kind.withFlags(parent.command(`${command} <name>`).description(description)));
  const columns = (view: View): Row => ({
    name: view.name,
    ...kind.columns(view),
    source: view.source,
    problem: view.problem,
  });
  const show = (view: View): string => {
    const { models, ...rest } = columns(view);
    return details({ ...rest, used_by: models, version: view.version, definition: view.definition });
  };
  remote(
    listCommand(parent, noun),
    (client) => client.all<View>(route, {}),
    listing(columns, `There are no ${noun}s. "sluice ${route} create NAME" stores one.`),
  );
  remote(
    editing('create', `store ${article} ${noun}`),
    async (client, flags: EntryFlags, name) =>
      client.json<View>('POST', route, {}, { ...(await readFields(flags)), name }),
    show,
  );
  remote(
    parent.command('show <name>').description(`show ${article} ${noun}`),
    (client, _flags, name) => client.json<View>('GET', path(name)),
    show,
  );
  remote(
    editing('update', `change a stored ${noun}`),
    async (client, flags: EntryFlags, name) => client.json<View>('PATCH', path(name), {}, await readFields(flags)),
    show,
  );
  remote(
    parent.command('delete <name>').description(`delete a stored ${noun}`),
    (client, _flags, name) => client.json<View>('DELETE', path(name)),
    ({ name }) => `The stored ${noun} ${name} is deleted.`,
  );
}
