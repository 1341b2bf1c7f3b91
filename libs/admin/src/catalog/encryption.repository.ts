import { Sql, sql, type Session } from '@sluice/storage';

/** The tables whose rows have an encrypted `secret`, and the `context` that it is bound to, with their keys. */
const TABLES = { mcp_connections: ['server', 'user_id'], mcp_clients: ['id', 'server'] } as const;

export interface SecretRow {
  readonly table: keyof typeof TABLES;
  readonly first_key: string;
  readonly second_key: string;
  readonly context: string;
  readonly secret: string;
}

/** The encrypted values of MCP servers' OAuth clients and of users' connections. */
export class EncryptionRepository {
  constructor(private readonly session: Session) {}

  countByKey(): Promise<{ key_id: string; count: number }[]> {
    return this.session.rows(sql`select substr(secret, 1, 8) as key_id, count(*) as count
      from (select secret from sluice.mcp_connections union all select secret from sluice.mcp_clients) as secrets
      where secret is not null group by 1`);
  }

  async notEncryptedWith(keyId: string): Promise<SecretRow[]> {
    const found: SecretRow[] = [];
    for (const table of Object.keys(TABLES) as SecretRow['table'][]) {
      const [first, second] = TABLES[table];
      const text = `select ${first} as first_key, ${second} as second_key, context, secret from sluice.${table}
        where substr(secret, 1, 8) <> ?`;
      for (const row of await this.session.rows<SecretRow>(new Sql(text, [keyId]))) found.push({ ...row, table });
    }
    return found;
  }

  /** Changes nothing if the value has been refreshed or removed since it was read. */
  replace({ table, first_key, second_key, secret }: SecretRow, replacement: string): Promise<number> {
    const [first, second] = TABLES[table];
    const text = `update sluice.${table} set secret = ? where ${first} = ? and ${second} = ? and secret = ?`;
    return this.session.run(new Sql(text, [replacement, first_key, second_key, secret]));
  }
}
