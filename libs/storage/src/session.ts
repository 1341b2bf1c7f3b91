import type { Connection, DatabaseKind, Insert } from './drivers/driver';
import type { Sql } from './sql';

/** A database connection that is held for one unit of work. */
export class Session {
  constructor(
    readonly kind: DatabaseKind,
    private readonly connection: Connection,
    private readonly timeoutMs: number,
  ) {}

  async rows<Row>({ text, values }: Sql): Promise<Row[]> {
    return (await this.connection.query(text, values, this.timeoutMs)).rows as Row[];
  }

  /** Runs a statement, and returns the number of rows that it wrote. */
  async run({ text, values }: Sql): Promise<number> {
    return (await this.connection.query(text, values, this.timeoutMs)).changes;
  }

  /** Inserts all the rows or none, as part of the session's transaction if it has one. */
  insertAll(inserts: readonly Insert[]): Promise<unknown> {
    const some = inserts.filter(({ rows }) => rows.length > 0);
    return some.length === 0 ? Promise.resolve() : this.connection.insertAll(some, this.timeoutMs);
  }
}
