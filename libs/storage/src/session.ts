import type { Connection, DatabaseKind, Insert } from './drivers/driver';
import type { Sql } from './sql';

/** One connection, for as long as a piece of work lasts. */
export class Session {
  constructor(
    readonly kind: DatabaseKind,
    private readonly connection: Connection,
    private readonly timeoutMs: number,
  ) {}

  async rows<Row>({ text, values }: Sql): Promise<Row[]> {
    return (await this.connection.query(text, values, this.timeoutMs)).rows as Row[];
  }

  /** Gives how many rows it wrote. */
  async run({ text, values }: Sql): Promise<number> {
    return (await this.connection.query(text, values, this.timeoutMs)).changes;
  }

  /** It is a transaction of its own, and cannot be part of another. */
  insertAll(inserts: readonly Insert[]): Promise<unknown> {
    const some = inserts.filter(({ rows }) => rows.length > 0);
    return some.length === 0 ? Promise.resolve() : this.connection.insertAll(some, this.timeoutMs);
  }
}
