import { Injectable } from '@nestjs/common';
import { Database, join, sql } from '@sluice/storage';

export interface ClientRow {
  readonly id: string;
  readonly server: string;
  readonly issuer: string;
  readonly context: string;
  /** The encrypted registration. Null in a row that only ties a configured client to its issuer. */
  readonly secret: string | null;
}

/** The `mcp_clients` table. */
@Injectable()
export class ClientRepository {
  constructor(private readonly database: Database) {}

  async find(id: string): Promise<ClientRow | undefined> {
    return (await this.database.rows<ClientRow>(sql`select * from sluice.mcp_clients where id = ${id}`))[0];
  }

  /** Returns the row that was stored first, which may be another replica's. */
  async insert(row: ClientRow): Promise<ClientRow> {
    const values = join([row.id, row.server, row.issuer, row.context, row.secret]);
    await this.database.use((session) =>
      session.run(sql`insert into sluice.mcp_clients values (${values}) on conflict (id) do nothing`),
    );
    return (await this.find(row.id)) ?? row;
  }

  async delete({ id, secret }: ClientRow): Promise<void> {
    await this.database.use((session) =>
      session.run(sql`delete from sluice.mcp_clients where id = ${id} and secret = ${secret}`),
    );
  }
}
