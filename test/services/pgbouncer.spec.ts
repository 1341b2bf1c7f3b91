import 'reflect-metadata';
import { Logger } from '@nestjs/common';
import { Secret } from '@sluice/core';
import { Database, sql } from '@sluice/storage';
import { Client } from 'pg';
import { programmingErrorsContract } from '../support/database-faults';
import { startOn } from '../support/fake-deployment';
import { startPgBouncer } from './pgbouncer-server';
import { PostgresServer } from './postgres-server';

Logger.overrideLogger(false);

let postgres: PostgresServer;
let urlOf: (name: string) => string;

beforeAll(async () => {
  postgres = await PostgresServer.start();
  // With one server connection, every client of "shared" is sure to get the session that Sluice has used.
  urlOf = await startPgBouncer(postgres, { shared: 'dbname=postgres pool_size=1', misnamed: 'dbname=absent' });
});

const target = (url: string, schema: string, databaseTimeout = 10_000) => ({
  postgres: { url: new Secret(url), schema },
  settings: { dataDir: '', databaseTimeout } as any,
});

async function sessionOfAnotherApplication() {
  const client = new Client({ connectionString: urlOf('shared') });
  await client.connect();
  const { rows } = await client.query(`select pg_backend_pid() as pid,
    (select json_object_agg(name, setting) from pg_settings) as settings,
    (select count(*) from pg_prepared_statements) as prepared,
    (select count(*) from pg_locks where locktype = 'advisory') as locks`);
  await client.end();
  return rows[0];
}

test('keys, the ledger, reports and the semantic cache work, and leave nothing in the session', async () => {
  const before = await sessionOfAnotherApplication();
  const env = { DATABASE_URL: `${urlOf('shared')}?pgbouncer=true&lock_timeout=9000` };
  const { d } = await startOn({ replicas: 1, fresh: () => env }, (a) => {
    const targets = [{ provider: 'a' }];
    const cache = { semantic: { model: 'embed', timeout: '10s' } };
    return { config: { providers: { a: a.config }, models: { m: { targets, cache }, embed: { targets } } } };
  });
  const { id, key } = await d.key();
  expect(await d.outcome(key)).toBe('ok');
  await d.usage(`key_id=${id}&model=m`, { requests: 1 });
  expect(await postgres.query('select name from sluice.cache_vectors')).toHaveLength(1);
  const after = await sessionOfAnotherApplication();
  // Loading pgvector adds settings of its own.
  expect(after).toMatchObject(before);
  await d.stop();
});

test('the server cancels a statement at its deadline, inside a transaction or not', async () => {
  await (await Database.open(target(urlOf('shared'), 'deadlines'))).onApplicationShutdown();
  const database = await Database.open(target(`${urlOf('shared')}?statement_timeout=100`, 'deadlines'));
  const hang = (session: any) => session.rows(sql`select pg_sleep(600)`);
  for (const method of ['use', 'transaction', 'report'] as const)
    await expect(database[method](hang)).rejects.toMatchObject({ reason: expect.stringMatching(/statement timeout/) });
  expect([database.isUp, await database.rows(sql`select 1 as one`)]).toEqual([true, [{ one: 1 }]]);
  await database.onApplicationShutdown();
});

describe('programming errors in PostgreSQL', () => programmingErrorsContract(() => target(urlOf('shared'), 'errors')));

test.each([
  ['a database that the pooler lacks', () => urlOf('absent'), /no such database: absent/],
  ['a database that its server lacks', () => urlOf('misnamed'), /database "absent" does not exist/],
  ['a wrong password', () => urlOf('shared').replace('pooler-', 'wrong-'), /authentication failed/],
  ['options', () => `${urlOf('shared')}?options=-cwork_mem%3D1MB`, /unsupported startup parameter/],
])('%s stops the start', async (_what, url, cause) => {
  await expect(Database.open(target(url(), 'sluice'))).rejects.toThrow(cause);
});

test('a pooler whose server is only away does not stop the start', async () => {
  await postgres.crash();
  const database = await Database.open(target(urlOf('shared'), 'sluice', 500));
  expect(database.isUp).toBe(false);
  await database.onApplicationShutdown();
});
