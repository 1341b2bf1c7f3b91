import { isUtf8 } from 'node:buffer';
import Sqlite from 'libsql';
import { LAST_USE } from '../leftover-sqlite.repository';
import { REPLACED, convert, quoted, type Table, type Value } from './values';

/** Reads the working copy of the embedded database. */
export class SourceRepository {
  private readonly sqlite: Sqlite.Database;

  constructor(file: string) {
    this.sqlite = new Sqlite(file);
  }

  version(): number {
    return this.value('select coalesce(max(version), 0) as value from migrations');
  }

  /** When the database was created, which tells it from any other. */
  createdAt(): number {
    return this.value('select coalesce(min(applied_at), 0) as value from migrations where version = 1');
  }

  lastUse(): number {
    return this.value(LAST_USE);
  }

  count(table: string): number {
    return this.value(`select count(*) as value from ${quoted(table)}`);
  }

  hasRequest(id: string): boolean {
    return this.sqlite.prepare('select 1 from requests where id = ?').all([id]).length > 0;
  }

  /** Returns the names of each table's columns. */
  tables(): Map<string, string[]> {
    const rows = this.sqlite
      .prepare(
        `select t.name, json_group_array(c.name) as columns from sqlite_schema as t, pragma_table_info(t.name) as c
          where t.type = 'table' and t.name not glob 'sqlite_*' group by 1`,
      )
      .all() as { name: string; columns: string }[];
    return new Map(rows.map(({ name, columns }) => [name, JSON.parse(columns) as string[]]));
  }

  /**
   * Yields each row as PostgreSQL can hold it, and calls `note` for each change that this takes. A row is read as the
   * bytes of a JSON array, since the driver cannot return invalid UTF-8. JSON would round floats, so they come apart.
   */
  *rows({ name, columns }: Table, note: (change: string) => void): Generator<Value[]> {
    const texts = columns.map(({ name: column, kind }) => {
      if (kind === 'float') return 'null';
      if (kind === 'bytes') return `iif(${quoted(column)} is null, null, lower(hex(${quoted(column)})))`;
      return `cast(${quoted(column)} as text)`;
    });
    const floats = columns.filter(({ kind }) => kind === 'float').map((column) => quoted(column.name));
    const selected = [`cast(json_array(${texts.join(', ')}) as blob)`, ...floats].join(', ');
    const statement = this.sqlite.prepare(`select ${selected} from ${quoted(name)}`).raw(true);
    for (const row of statement.iterate() as Iterable<[ArrayBuffer, ...Value[]]>) {
      const bytes = Buffer.from(row[0]);
      if (!isUtf8(bytes)) note(REPLACED);
      const values = JSON.parse(bytes.toString()) as Value[];
      let nextFloat = 1;
      yield columns.map((column, i) =>
        convert((column.kind === 'float' ? row[nextFloat++] : values[i]) as Value, column, note),
      );
    }
  }

  close(): void {
    this.sqlite.close();
  }

  private value(query: string): number {
    return (this.sqlite.prepare(query).get() as { value: number }).value;
  }
}
