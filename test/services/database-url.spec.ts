import 'reflect-metadata';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Logger } from '@nestjs/common';
import { loadConfiguration } from '@sluice/catalog';
import { PRESETS } from '@sluice/providers';
import { Database, sql } from '@sluice/storage';
import { freePort } from '../../apps/bench/src/free-port';
import { selfSigned, type Certificate } from '../support/certificates';
import { Gateway, body, runToEnd, scratch } from '../support/gateway';
import { listen } from '../support/upstream';
import { eventually } from '../support/wait';
import { PostgresServer } from './postgres-server';

Logger.overrideLogger(false);

let secure: PostgresServer;
let plain: PostgresServer;
let server: Certificate;
let client: Certificate;
let sockets: string;

beforeAll(async () => {
  [server, client] = await Promise.all([selfSigned('localhost'), selfSigned('holder')]);
  sockets = scratch({ pgpass: 'other:*:*:*:wrong\n*:*:postgres:scram:p@ss\\:w/rd\n', empty: '' });
  const settings = [
    ...['ssl=on', `ssl_cert_file=${server.certFile}`, `ssl_key_file=${server.keyFile}`],
    ...[`ssl_ca_file=${client.certFile}`, `unix_socket_directories=${sockets}`],
  ];
  [secure, plain] = await Promise.all([
    PostgresServer.start(settings.flatMap((setting) => ['-c', setting])),
    PostgresServer.start(),
  ]);
  for (const role of ['holder', 'only_tls', 'only_plain', 'scram', 'cleartext'])
    await secure.query(`create role ${role} login superuser password 'p@ss:w/rd'`);
  const rules = `hostssl all holder all cert
    hostnossl all only_tls all reject
    hostssl all only_plain all reject
    host all scram all scram-sha-256
    host all cleartext all password`;
  const hba = join(secure.folder, 'pg_hba.conf');
  writeFileSync(hba, `${rules}\n${readFileSync(hba, 'utf8')}`);
  await secure.query('select pg_reload_conf()');
  await eventually(() => expect(secure.log).toContain('reloading configuration'));
}, 60_000);

/** Fills in the servers' ports and the paths of files. */
function expand(template: string) {
  const values: Record<string, unknown> = {
    ...{ TLS: secure.port, PLAIN: plain.port, FOLDER: sockets, PASSWORD: encodeURIComponent('p@ss:w/rd') },
    ...{ CA: server.certFile, OTHER: client.certFile, CERT: client.certFile, KEY: client.keyFile },
  };
  return `postgres://${template.replace(/\b[A-Z]{2,}\b/g, (name) => `${values[name] as string}`)}`;
}

async function withDatabase<T>(template: string, work: (database: Database) => Promise<T>, env = {}) {
  const options = { flags: {}, vendors: PRESETS, startDemo: () => Promise.resolve('') };
  const environment = { DATABASE_URL: expand(template), SLUICE_DATABASE_TIMEOUT: '20s', ...env };
  const database = await Database.open(loadConfiguration(options, environment, 'http://127.0.0.1:1').config);
  return work(database).finally(() => database.onApplicationShutdown());
}

const usesTls = async (database: Database) =>
  (await database.rows<any>(sql`select ssl from pg_stat_ssl where pid = pg_backend_pid()`))[0].ssl;

test.each([
  ['sluice@127.0.0.1:TLS/postgres', true],
  ['sluice@127.0.0.1:PLAIN/postgres', false],
  ['only_plain@127.0.0.1:TLS/postgres?sslmode=prefer', false],
  ['sluice@127.0.0.1:TLS/postgres?sslmode=disable', false],
  ['sluice@127.0.0.1:TLS/postgres?sslmode=allow', false],
  ['only_tls@127.0.0.1:TLS/postgres?sslmode=allow', true],
  ['sluice@127.0.0.1:TLS/postgres?sslmode=require', true],
  ['sluice@127.0.0.1:TLS/postgres?sslmode=require&sslnegotiation=direct', true],
  ['sluice@127.0.0.1:TLS/postgres?sslmode=require&sslrootcert=CA', true],
  ['sluice@127.0.0.1:TLS/postgres?sslmode=verify-ca&sslrootcert=CA', true],
  ['sluice@localhost:TLS/postgres?sslmode=verify-full&sslrootcert=CA&hostaddr=127.0.0.1', true],
  ['sluice@localhost:TLS/postgres?sslaccept=strict&sslcert=CA', true],
  ['sluice@127.0.0.1:TLS/postgres?sslaccept=accept_invalid_certs&sslcert=OTHER', true],
  ['holder@127.0.0.1:TLS/postgres?sslcert=CERT&sslkey=KEY', true],
  ['scram:PASSWORD@127.0.0.1:TLS/postgres?channel_binding=require&require_auth=scram-sha-256', true],
  ['scram@127.0.0.1:TLS/postgres?passfile=FOLDER/pgpass', true],
  ['cleartext:PASSWORD@127.0.0.1:TLS/postgres', true],
  ['sluice@:TLS/postgres?host=FOLDER&sslmode=require', false],
])('%s connects, and TLS is %s', async (template, expected) => {
  expect(await withDatabase(template, usesTls)).toBe(expected);
});

test.each([
  ['sluice@127.0.0.1:PLAIN/postgres?sslmode=require', /does not support SSL/],
  ['sluice@127.0.0.1:PLAIN/postgres?sslrootcert=CA', /does not support SSL/],
  ['only_plain@127.0.0.1:TLS/postgres?sslmode=require', /pg_hba.conf rejects/],
  ['sluice@127.0.0.1:TLS/postgres?sslmode=require&sslrootcert=OTHER', /self.signed/],
  ['sluice@127.0.0.1:TLS/postgres?sslmode=prefer&sslrootcert=OTHER', /self.signed/],
  ['sluice@127.0.0.1:TLS/postgres?sslmode=verify-ca', /self.signed/],
  ['sluice@localhost:TLS/postgres?sslrootcert=system', /self.signed/],
  ['sluice@localhost:TLS/postgres?sslaccept=strict', /self.signed/],
  ['sluice@127.0.0.1:TLS/postgres?sslmode=verify-full&sslrootcert=CA', /does not match/],
  ['sluice@127.0.0.1:1/postgres?sslmode=require&sslrootcert=FOLDER/absent', /sslrootcert: .*absent cannot be read/],
  ['sluice@127.0.0.1:TLS/postgres?sslrootcert=FOLDER/empty', /cannot be used .* sslrootcert/],
  ['holder@127.0.0.1:TLS/postgres?sslmode=require', /requires a valid client certificate/],
  ['holder@127.0.0.1:TLS/postgres?sslcert=CERT&sslkey=KEY&sslcertmode=disable', /requires a valid client certificate/],
  ['scram@127.0.0.1:TLS/postgres', /asks for a password/],
  ['scram:wrong@127.0.0.1:TLS/postgres', /password authentication failed/],
  ['sluice@127.0.0.1:TLS/postgres?channel_binding=require', /channel_binding=require needs/],
  ['scram:PASSWORD@127.0.0.1:TLS/postgres?channel_binding=require&sslmode=disable', /channel_binding=require needs/],
  ['cleartext:PASSWORD@127.0.0.1:TLS/postgres?require_auth=scram-sha-256', /is password, which require_auth rules out/],
  ['sluice@127.0.0.1:TLS/postgres?require_auth=!none', /is none, which require_auth rules out/],
  ['sluice@127.0.0.1:TLS/postgres?options=-cwork_mem%3Dlots', /invalid value for parameter "work_mem"/],
  ['sluice@127.0.0.1:TLS/postgres?target_session_attrs=standby', /since Sluice writes/],
  ['sluice@127.0.0.1:TLS/absent', /database "absent" does not exist/],
])('%s stops the start with %s', async (template, cause) => {
  await expect(withDatabase(template, usesTls)).rejects.toThrow(cause);
});

test("the system's trust includes SLUICE_CA_FILE, and always checks the name", async () => {
  const env = { SLUICE_CA_FILE: server.certFile };
  expect(await withDatabase('sluice@localhost:TLS/postgres?sslrootcert=system', usesTls, env)).toBe(true);
  await expect(withDatabase('sluice@127.0.0.1:TLS/postgres?sslmode=verify-ca', usesTls, env)).rejects.toThrow(
    /does not match/,
  );
});

test('of several hosts, those that are dead, silent or read-only are passed over', async () => {
  await secure.query('create role roaming login superuser');
  await plain.query('create role roaming login superuser; alter role roaming set default_transaction_read_only = on');
  const hosts = [await freePort(), await listen(createServer()), 'PLAIN', 'TLS'].map((port) => `127.0.0.1:${port}`);
  expect(await withDatabase(`roaming@${hosts.join()}/postgres?connect_timeout=1`, usesTls)).toBe(true);
});

test('options, the name and the limit on connections reach the server', async () => {
  const query = sql`select pg_backend_pid() as pid, current_setting('work_mem') as memory,
    current_setting('application_name') as name, current_setting('statement_timeout') as timeout`;
  const options = encodeURIComponent('-c work_mem=7MB -c statement_timeout=9s');
  const rows = await withDatabase(
    `sluice@127.0.0.1:PLAIN/postgres?connection_limit=1&application_name=my%20app&options=${options}`,
    (database) => Promise.all([1, 2, 3].flatMap(() => [database.rows(query), database.report((s) => s.rows(query))])),
  );
  const { pid } = rows[0]![0] as any;
  expect(rows.flat()).toEqual(Array(6).fill({ pid, memory: '7MB', name: 'my app', timeout: '9s' }));
});

test('a direct connection is named sluice', async () => {
  const query = sql`select current_setting('application_name') as name`;
  expect(await withDatabase('sluice@127.0.0.1:PLAIN/postgres', (database) => database.rows(query))).toEqual([
    { name: 'sluice' },
  ]);
});

test("Prisma's schema is used, unless it would leave Sluice's tables behind or is another application's", async () => {
  await plain.query('create database schemas');
  const schemaOf = (name: string, env = {}) =>
    withDatabase(`sluice@127.0.0.1:PLAIN/schemas?schema=${name}`, ({ schema }) => Promise.resolve(schema), env);
  expect(await schemaOf('My-Schema')).toBe('My-Schema');
  expect(await schemaOf('other', { SLUICE_DATABASE_SCHEMA: 'chosen' })).toBe('chosen');
  await withDatabase('sluice@127.0.0.1:PLAIN/schemas?schema=My-Schema', (database) =>
    database.rows(sql`create table public._prisma_migrations ()`),
  );
  expect([await schemaOf('public'), await schemaOf('new'), await schemaOf('My-Schema')]).toEqual([
    'sluice',
    'sluice',
    'My-Schema',
  ]);
});

test.each(['LATIN1', 'SQL_ASCII'])('a database in %s stops the start', async (encoding) => {
  await plain.query(`create database in_${encoding} encoding '${encoding}' template template0`);
  await expect(withDatabase(`sluice@127.0.0.1:PLAIN/in_${encoding.toLowerCase()}`, usesTls)).rejects.toThrow(
    `encoding is ${encoding}, and Sluice needs UTF-8`,
  );
});

describe('DATABASE_URL beside a sluice.db', () => {
  const on = (schema: string) => ({ DATABASE_URL: plain.url, SLUICE_DATABASE_SCHEMA: schema });
  const away = { DATABASE_URL: 'postgres://sluice@127.0.0.1:1/postgres' };
  const addKey = (gateway: Gateway) => body(gateway.send('/admin/v1/keys', { name: 'k' }));
  const refusal = (why: string) => ({
    code: 1,
    stderr: expect.stringMatching(`sluice.db holds keys.*${why}.*unset DATABASE_URL.*move sluice.db`),
  });

  async function run(cwd: string, env: Record<string, string>, work: (gateway: Gateway) => unknown = () => undefined) {
    const gateway = await Gateway.start({ cwd, env });
    await work(gateway);
    gateway.child.kill();
    await gateway.exited;
    return gateway.stdout;
  }

  test('starts if only the master key has used the file', async () => {
    const cwd = scratch();
    await run(cwd, {}, (gateway) => gateway.chat('demo'));
    expect(existsSync(join(cwd, '.sluice/sluice.db'))).toBe(true);
    expect(await run(cwd, on('unused'))).not.toContain('sluice.db');
  });

  test('is refused while the file has the later data, and only warns once PostgreSQL has', async () => {
    const [cwd, elsewhere] = [scratch(), scratch()];
    await run(cwd, {}, addKey);
    expect(await runToEnd({ cwd, env: on('moved') })).toMatchObject(refusal('PostgreSQL does not have'));
    expect(await runToEnd({ cwd, env: away })).toMatchObject(refusal('PostgreSQL cannot be reached'));

    await run(elsewhere, on('moved'), (gateway) => gateway.chat('demo'));
    expect(await runToEnd({ cwd, env: on('moved') })).toMatchObject(refusal('PostgreSQL does not have'));

    await run(elsewhere, on('moved'), addKey);
    for (const env of [on('moved'), away]) expect(await run(cwd, env)).toContain('sluice.db is not used');

    await run(cwd, {}, addKey);
    expect(await runToEnd({ cwd, env: on('moved') })).toMatchObject(refusal('PostgreSQL does not have'));
    mkdirSync(join(cwd, 'old'));
    renameSync(join(cwd, '.sluice/sluice.db'), join(cwd, 'old/sluice.db'));
    expect(await run(cwd, on('moved'))).not.toContain('sluice.db');
  }, 90_000);
});
