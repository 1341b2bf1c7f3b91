import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Secret } from '@sluice/core';
import { Database, MIGRATIONS } from '@sluice/storage';
import { Client } from 'pg';
import { generate } from 'selfsigned';
import { migrationsContract } from '../contract/migrations';
import { Deployment } from '../support/deployment';
import { Gateway, runToEnd, scratch } from '../support/gateway';
import { eventually, sleep } from '../support/wait';
import { PostgresServer } from './postgres-server';
import { ValkeyServer } from './valkey-server';

let postgres: PostgresServer;
let serial = 0;
beforeAll(async () => (postgres = await PostgresServer.start(['-c', 'log_statement=all'])));

const fresh = () => ({
  postgres: { url: new Secret(postgres.url), schema: `own_${++serial}` },
  settings: { dataDir: '', databaseTimeout: 10_000 } as any,
});
const deploy = (replicas: number, env: Record<string, string> = {}) =>
  Deployment.start(
    { replicas, fresh: () => ({ DATABASE_URL: postgres.url, SLUICE_DATABASE_SCHEMA: `own_${++serial}` }) },
    { env },
  );
const databaseIs = (gateway: Gateway, up: 0 | 1) =>
  eventually(async () => expect(await gateway.metric('sluice_store_up', { store: 'postgres' })).toBe(up), 20_000);

describe('migrations in PostgreSQL', () => migrationsContract(fresh));

test('replicas that start together migrate once', async () => {
  const target = fresh();
  const all = await Promise.all(Array.from({ length: 6 }, () => Database.open(target)));
  expect(all.map(({ isUp }) => isUp)).toEqual(Array(6).fill(true));
  expect(await postgres.query(`select version from ${target.postgres.schema}.migrations order by 1`)).toEqual(
    MIGRATIONS.map((_, i) => ({ version: i + 1 })),
  );
  await Promise.all(all.map((database) => database.onApplicationShutdown()));
});

test('a user with only a schema can run, and one with a wrong password or no rights is told so', async () => {
  await postgres.query("create role app login password 'right-password'; create schema given authorization app");
  const hba = join(postgres.folder, 'pg_hba.conf');
  writeFileSync(hba, `host all app 127.0.0.1/32 scram-sha-256\n${readFileSync(hba, 'utf8')}`);
  await postgres.query('select pg_reload_conf()');
  const env = (password: string, schema: string) => ({
    DATABASE_URL: postgres.url.replace('sluice@', `app:${password}@`),
    SLUICE_DATABASE_SCHEMA: schema,
  });
  const gateway = await Gateway.start({ env: env('right-password', 'given') });
  expect((await gateway.send('/admin/v1/keys', { name: 'k' })).status).toBe(201);
  gateway.child.kill();
  const wrong = await runToEnd({ env: env('wrong-password', 'given') });
  expect(wrong).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: DATABASE_URL: password authentication failed/),
  });
  expect(wrong.stderr).not.toContain('wrong-password');
  expect(await runToEnd({ env: env('right-password', 'other') })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('permission denied'),
  });
});

test('TLS is verified against the CA that the URL names', async () => {
  const made = await generate([{ name: 'commonName', value: 'localhost' }], {
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: 'localhost' }] }],
  });
  const folder = scratch({ cert: made.cert, key: made.private });
  chmodSync(join(folder, 'key'), 0o600);
  const server = await PostgresServer.start([
    '-c',
    'ssl=on',
    '-c',
    `ssl_cert_file=${folder}/cert`,
    '-c',
    `ssl_key_file=${folder}/key`,
  ]);
  const url = `${server.url.replace('127.0.0.1', 'localhost')}?sslmode=verify-full`;
  expect(await runToEnd({ env: { DATABASE_URL: url } })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/DATABASE_URL: self.signed certificate/),
  });
  const gateway = await Gateway.start({ env: { DATABASE_URL: `${url}&sslrootcert=${folder}/cert` } });
  await databaseIs(gateway, 1);
  gateway.child.kill();
});

test('a flood of bad keys looks none of them up', async () => {
  const d = await deploy(1);
  await d.key();
  const outcomes = await Promise.all(Array.from({ length: 500 }, (_, i) => d.outcome(`sk-bad-${i}`)));
  expect(new Set(outcomes)).toEqual(new Set(['401 invalid_api_key']));
  const own = postgres.log.split('\n').filter((line) => line.includes(`"own_${serial}"`));
  expect(own.filter((line) => line.includes('where hash ='))).toEqual([]);
  expect(own.length).toBeGreaterThan(10);
  expect(own.length).toBeLessThan(250);
  await d.stop();
});

test('without the database: known keys work, unknown ones get a 503, and the journal fills to its limit and then empties', async () => {
  const d = await deploy(1, { SLUICE_MAX_JOURNAL_SIZE: '8KiB' });
  const { id, key } = await d.key({ budget: { usd: 5, period: 'day' } });
  await postgres.crash();
  await databaseIs(d.first, 0);
  expect([
    await d.outcome('sk-unknown', 'demo'),
    (await d.admin('GET usage')).http,
    (await d.first.send('/health/ready')).status,
  ]).toEqual(['503 store_unavailable', 503, 200]);
  const outcomes = [];
  for (let i = 0; i < 30; i++) outcomes.push(await d.outcome(key, 'demo'));
  expect([...new Set(outcomes)]).toEqual(['ok', '503 ledger_unavailable']);
  expect(await d.first.metric('sluice_ledger_backlog_bytes')).toBeGreaterThan(8000);
  await d.restart('SIGTERM');
  expect([await d.outcome(key, 'demo'), (await d.first.send('/health/ready')).status]).toEqual([
    '503 store_unavailable',
    200,
  ]);
  await postgres.launch();
  await d.usage(`key_id=${id}`, { requests: outcomes.filter((outcome) => outcome === 'ok').length });
  await d.becomes(key, 'ok', 'demo');
  await d.stop();
}, 60_000);

test('a budget outlives a Valkey that has lost everything, even on a replica that has been idle', async () => {
  const valkey = await ValkeyServer.start();
  const d = await deploy(2, { REDIS_URL: valkey.url, SLUICE_STORE_TIMEOUT: '5s' });
  const { id, key } = await d.key({ budget: { usd: 0.0002, period: 'total' } });
  expect(await d.outcome(key, 'demo', { max_tokens: 16 }, d.first)).toBe('ok');
  // By then the first replica has stopped following this budget.
  await sleep(7000);
  let served = 1;
  while ((await d.outcome(key, 'demo', { max_tokens: 16 })) === 'ok') served++;
  expect(served).toBeGreaterThan(2);
  await d.usage(`key_id=${id}`, { requests: served });
  valkey.cli('flushall');
  expect(await d.outcome(key, 'demo', { max_tokens: 16 }, d.first)).toBe('429 insufficient_quota');
  await d.stop();
});

test('after a restore from an older backup, replicas forget the keys that it lacks', async () => {
  const d = await deploy(1);
  const [kept, lost] = [await d.key(), await d.key()];
  expect(await d.outcome(lost.key, 'demo')).toBe('ok');
  await postgres.query(
    `set search_path = own_${serial}; delete from keys where revision > 1; delete from audit where id > 1; update revision set value = 1`,
  );
  await d.becomes(lost.key, '401 invalid_api_key', 'demo');
  expect(await d.outcome(kept.key, 'demo')).toBe('ok');
  await d.stop();
});

test('while a table is locked, connections do not pile up, and the rows are stored afterwards', async () => {
  const d = await deploy(1, { SLUICE_DATABASE_TIMEOUT: '300ms' });
  const locker = new Client({ connectionString: postgres.url });
  await locker.connect();
  await locker.query(`begin; lock table own_${serial}.requests`);
  const reply = await d.first.chat('demo');
  const waiting = new Set<number>();
  await eventually(async () => {
    const rows = await postgres.query("select query_start from pg_stat_activity where wait_event_type = 'Lock'");
    expect(rows.length).toBeLessThanOrEqual(1);
    for (const { query_start } of rows) waiting.add(query_start.getTime());
    expect(waiting.size).toBeGreaterThanOrEqual(3);
  }, 20_000);
  await locker.end();
  expect(await d.row(reply)).toMatchObject({ outcome: 'ok' });
  await d.stop();
});

test('after a failover, connections that can no longer write are replaced', async () => {
  await postgres.query('create role moved login superuser');
  const d = await deploy(1, { DATABASE_URL: postgres.url.replace('sluice@', 'moved@') });
  await postgres.query('alter role moved set default_transaction_read_only = on');
  await postgres.query("select pg_terminate_backend(pid) from pg_stat_activity where usename = 'moved'");
  const reply = await d.first.chat('demo');
  await eventually(() => expect(postgres.log).toContain('in a read-only transaction'));
  await postgres.query('alter role moved reset default_transaction_read_only');
  expect(await d.row(reply)).toMatchObject({ outcome: 'ok' });
  await d.stop();
});
