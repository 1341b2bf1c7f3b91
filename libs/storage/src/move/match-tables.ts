import type { TargetColumn } from './target.repository';
import { KINDS, MoveError, type Column, type Table } from './values';

/**
 * Returns the tables that both databases have, with the source's columns and the target's types. Each database keeps its
 * own record of its migrations.
 */
export function matchTables(source: ReadonlyMap<string, readonly string[]>, target: readonly TargetColumn[]): Table[] {
  const names = [...new Set(target.map(({ table }) => table))].filter((name) => name !== 'migrations');
  return names.flatMap((name) => {
    const columns = source.get(name)?.map((column) => matchColumn(name, column, target));
    return columns === undefined ? [] : [{ name, columns }];
  });
}

function matchColumn(table: string, name: string, target: readonly TargetColumn[]): Column {
  const type = target.find((column) => column.table === table && column.name === name)?.type;
  if (type === undefined) throw new MoveError(`PostgreSQL has no column for ${table}.${name}.`);
  const kind = KINDS[type];
  if (kind === undefined) throw new MoveError(`${table}.${name} has the type ${type}, which cannot be copied.`);
  return { name, type, kind };
}
