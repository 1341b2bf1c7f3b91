import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { QueryRunner } from '@sluice/accounts';
import { ConfigError, readPostgresUrl, type PostgresConfig, type Snapshot } from '@sluice/config';
import { loadPostgres, type Sql } from '@sluice/storage';
import type { Target } from './target';
import Sqlite from 'libsql';

interface Connection {
  readonly tables: ReadonlySet<string>;
  query(text: string, values: unknown[]): Promise<unknown[]>;
  close(): unknown;
}

/**
 * Opens Sluice's database read-only, since the usual way would create or migrate it. A missing database or table reads
 * as empty.
 */
export async function openDryTarget({ postgres, settings }: Snapshot): Promise<Target> {
  const file = join(settings.dataDir, 'sluice.db');
  const fail = (error: NodeJS.ErrnoException): never => {
    throw new ConfigError([
      `${postgres ? 'DATABASE_URL' : file}: Sluice's database cannot be read (${error.message || error.code})`,
    ]);
  };
  const connection = await Promise.resolve()
    .then(() => (postgres ? openPostgres(postgres, settings.databaseTimeout) : openSqlite(file)))
    .catch(fail);
  const hasTables = (text: string): boolean =>
    [...text.matchAll(/sluice\.(\w+)/g)].every(([, table]) => connection?.tables.has(table as string));
  const reader: QueryRunner = {
    kind: postgres ? 'postgres' : 'sqlite',
    rows: async <Row>({ text, values }: Sql) =>
      (hasTables(text) ? await connection?.query(text, [...values]).catch(fail) : []) as Row[],
  };
  return {
    ...reader,
    isOutdated: connection?.tables.has('users') === false,
    batch: (work) => work({ reader, change: undefined }),
    close: async () => void (await connection?.close()),
  };
}

async function openPostgres(config: PostgresConfig, timeoutMs: number): Promise<Connection | undefined> {
  const { connect, chooseSchema } = await loadPostgres();
  const client = await connect(readPostgresUrl(config.url.reveal(), process.env), { timeoutMs, ca: config.ca });
  const schema = await chooseSchema(client, config);
  await client.query('begin read only');
  const found = await client.query<{ name: string }>('select tablename as name from pg_tables where schemaname = $1', [
    schema,
  ]);
  const tables = new Set(found.rows.map(({ name }) => name));
  if (!tables.has('keys')) return client.end().then(() => undefined);
  return {
    tables,
    async query(text, values) {
      let count = 0;
      const numbered = text.replaceAll('sluice.', `"${schema}".`).replace(/\?/g, () => `$${++count}`);
      return (await client.query<object>(numbered, values)).rows;
    },
    close: () => client.end(),
  };
}

function openSqlite(file: string): Connection | undefined {
  if (!existsSync(file)) return undefined;
  const database = new Sqlite(file);
  database.exec('pragma busy_timeout = 5000; pragma query_only = on');
  const found = database.prepare('select name from sqlite_schema').all() as { name: string }[];
  return {
    tables: new Set(found.map(({ name }) => name)),
    query: (text, values) => Promise.resolve().then(() => database.prepare(text.replaceAll('sluice.', '')).all(values)),
    close: () => database.close(),
  };
}
