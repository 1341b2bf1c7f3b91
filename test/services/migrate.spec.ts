import 'reflect-metadata';
import { hash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Secret } from '@sluice/core';
import { Database, MIGRATIONS } from '@sluice/storage';
import Sqlite from 'libsql';
import { Client } from 'pg';
import { BIN, Gateway, Process, ROOT, body, runToEnd, scratch } from '../support/gateway';
import { eventually } from '../support/wait';
import { PostgresServer } from './postgres-server';

let postgres: PostgresServer;
beforeAll(async () => (postgres = await PostgresServer.start()));

const on = (schema: string) => ({ DATABASE_URL: postgres.url, SLUICE_DATABASE_SCHEMA: schema });
const migrate = (cwd: string, schema: string) => runToEnd({ cwd, args: ['migrate'], env: on(schema) });
const refused = (text: string) => ({ code: 1, stderr: expect.stringMatching(text) });
const bearer = (key: string) => ({ headers: { authorization: `Bearer ${key}` } });
const count = async (table: string) => Number((await postgres.query(`select count(*) from ${table}`))[0].count);

async function stop(gateway: Process, signal: NodeJS.Signals = 'SIGTERM') {
  gateway.child.kill(signal);
  await gateway.exited;
}

function files(cwd: string) {
  const paths = (readdirSync(cwd, { recursive: true }) as string[]).filter((path) => !path.endsWith('lock'));
  const contentOf = (path: string) => (statSync(path).isFile() ? hash('sha256', readFileSync(path)) : 'folder');
  return Object.fromEntries(paths.map((path) => [path, contentOf(join(cwd, path))]));
}

function edit<T>(cwd: string, work: (sqlite: Sqlite.Database) => T): T {
  mkdirSync(join(cwd, '.sluice'), { recursive: true });
  const sqlite = new Sqlite(join(cwd, '.sluice/sluice.db'));
  try {
    return work(sqlite);
  } finally {
    sqlite.exec('pragma wal_checkpoint(truncate)');
    sqlite.close();
  }
}

/** Returns a working directory whose data folder has a database of this version, after these statements. */
async function store(statements = '', version = MIGRATIONS.length) {
  const cwd = scratch();
  mkdirSync(join(cwd, '.sluice'));
  const settings = { dataDir: join(cwd, '.sluice'), databaseTimeout: 10_000 } as any;
  await (await Database.open({ postgres: undefined, settings }, MIGRATIONS.slice(0, version))).onApplicationShutdown();
  edit(cwd, (sqlite) => sqlite.exec(statements));
  return cwd;
}

async function emptyTarget(schema: string) {
  const settings = { dataDir: '', databaseTimeout: 10_000 } as any;
  await (
    await Database.open({ postgres: { url: new Secret(postgres.url), schema }, settings })
  ).onApplicationShutdown();
}

const HISTORY = "insert into history values ('h', 't', 'content', 9000000000000);";
const change = (id: number) => `insert into audit values (${id}, ${id}, 'a', 'key.create', 'k', null, '{}');`;

test('every column of every table arrives exactly, and values that PostgreSQL refuses are reported', async () => {
  const cwd = await store();
  const text = 'a "quoted" \\ {NULL}, é 😀 ? sluice.\n';
  const samples: Record<string, [literal: string, stored: unknown]> = {
    bigint: ['4611686018427387905', '4611686018427387905'],
    integer: ['-7', -7],
    smallint: ['2', 2],
    'double precision': ['0.1 + 0.2', 0.1 + 0.2],
    text: [`'${text}'`, text],
    blob: ["x'00ff'", Buffer.from([0, 255])],
  };
  const expected = edit(cwd, (sqlite) => {
    const tables = sqlite.prepare("select name from sqlite_schema where type = 'table' and name <> 'migrations'").all();
    const rows = (tables as any[]).map(({ name }) => {
      const columns = sqlite.prepare(`pragma table_info(${name})`).all() as any[];
      const values = columns.map(({ type }) => samples[type.toLowerCase()]!);
      sqlite.exec(`insert into ${name} values (${values.map(([literal]) => literal).join(', ')})`);
      return [name, Object.fromEntries(columns.map((column, i) => [column.name, values[i]![1]]))] as const;
    });
    sqlite.exec(`insert into history values ('nul', 't', 'a' || char(0) || 'b', 9007199254740993),
        ('surrogate', 't', cast(x'61eda08062' as text), 1.75), ('typed', 't', x'6869', '12');
      create table notes (note text)`);
    return rows;
  });

  const run = await migrate(cwd, 'whole');
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining(`all ${expected.length} tables are equal`) });
  expect(run.stderr.trim().split('\n')).toEqual([
    'warning: In history, 2 of the values had a NUL or invalid Unicode, which became U+FFFD.',
    'warning: In history, 1 of the values had a fraction in a column of whole numbers, which was rounded.',
    'warning: The table notes was not copied, because Sluice has no such table in PostgreSQL.',
  ]);
  const inTarget = await postgres.query("select tablename from pg_tables where schemaname = 'whole'");
  expect(inTarget.map((row) => row.tablename).sort()).toEqual(
    [...expected.map(([name]) => name), 'migrations', 'sqlite_move'].sort(),
  );
  for (const [name, row] of expected) expect(await postgres.query(`select * from whole.${name}`)).toContainEqual(row);
  expect(await postgres.query("select content, expires_at from whole.history where tenant = 't' order by id")).toEqual([
    { content: 'a\uFFFDb', expires_at: '9007199254740993' },
    { content: 'a\uFFFD\uFFFD\uFFFDb', expires_at: '2' },
    { content: 'hi', expires_at: '12' },
  ]);
  expect(await postgres.query("select 1 from pg_trigger where tgenabled = 'D'")).toEqual([]);
});

test('a killed gateway moves with its log, into a target that a gateway left empty, and its keys work', async () => {
  const [cwd, config] = [scratch(), { teams: { declared: {} } }];
  const [embedded, early] = await Promise.all([
    Gateway.start({ cwd, config }),
    Gateway.start({ config, env: on('live') }),
  ]);
  const { key } = await body(embedded.send('/admin/v1/keys', { name: 'app', team: 'declared' }));
  expect((await embedded.chat('demo', {}, bearer(key))).status).toBe(200);
  const usage = (gateway: Gateway) => body(gateway.send('/admin/v1/usage?group_by=team,key'));
  const { data } = await usage(embedded);
  expect(await migrate(cwd, 'live')).toMatchObject(refused('is running on .*Stop it'));
  await stop(embedded, 'SIGKILL');
  expect(statSync(join(cwd, '.sluice/sluice.db-wal')).size).toBeGreaterThan(0);
  for (const name of ['master.key', 'encryption.key']) writeFileSync(join(cwd, '.sluice', name), 'secret-in-a-file');
  const before = files(cwd);
  expect(await migrate(cwd, 'live')).toMatchObject(refused('A gateway is running on PostgreSQL'));
  await stop(early);

  const to = `${postgres.url.replace('@', ':secret-password@')}?schema=live&pgbouncer=true`;
  const run = await runToEnd({ cwd, args: ['migrate', '--to', to], env: { SLUICE_MASTER_KEY: undefined } });
  expect(run).toMatchObject({ code: 0, stderr: '' });
  expect(run.stdout).toMatch(/SCHEMA to live.*SLUICE_MASTER_KEY.*master\.key.*SLUICE_ENCRYPTION_KEY/s);
  expect(run.stdout).not.toContain('secret-');
  expect(files(cwd)).toEqual(before);

  const moved = await Gateway.start({ cwd, config, env: on('live') });
  expect((await usage(moved)).data).toEqual(data);
  expect((await moved.chat('demo', {}, bearer(key))).status).toBe(200);
  await stop(moved);
  expect(await migrate(cwd, 'live')).toMatchObject({ code: 0, stdout: expect.stringContaining('already been moved') });
  expect(await count('live.requests')).toBe(2);
});

test('a released schema moves with its journal and open request, which a later start does not count again', async () => {
  const [cwd, fixture] = [scratch(), join(ROOT, 'test/fixtures/schema-3/sqlite')];
  const made = JSON.parse(readFileSync(join(fixture, 'made.json'), 'utf8'));
  edit(cwd, (sqlite) => sqlite.exec(`begin; ${readFileSync(join(fixture, 'dump.sql'), 'utf8')} commit`));
  cpSync(join(fixture, 'journal'), join(cwd, '.sluice/journal'), { recursive: true });
  const before = files(cwd);
  expect(await migrate(cwd, 'released')).toMatchObject({ code: 0, stderr: '' });
  expect(files(cwd)).toEqual(before);
  expect(await count('released.requests')).toBe(made.stored + 3);

  const command = [process.execPath, '--import', join(ROOT, 'test/support/set-clock.mjs'), BIN];
  const env = { ...on('released'), CLOCK_START: '2026-12-03T10:30:00Z' };
  const gateway = await Gateway.start({ cwd, command, env });
  expect(await body(gateway.send('/admin/v1/usage'))).toMatchObject({ requests: made.stored + 3, cost_usd: 0.095 });
  await stop(gateway);

  // That start emptied the journal, so the embedded database alone no longer has everything.
  edit(cwd, (sqlite) => sqlite.exec(change(9e12)));
  expect(await migrate(cwd, 'released')).toMatchObject(refused('Use an empty database'));
  expect(await count('released.requests')).toBe(made.stored + 3);
});

test.each([1, 2])('schema %i moves', async (version) => {
  const cwd = await store(change(1), version);
  const before = files(cwd);
  expect(await migrate(cwd, `old_${version}`)).toMatchObject({ code: 0, stderr: '' });
  expect([await count(`old_${version}.audit`), files(cwd)]).toEqual([1, before]);
});

test('no gateway starts on an interrupted move, and the next run finishes it', async () => {
  const cwd = await store(change(1) + HISTORY);
  await emptyTarget('cut');
  await postgres.query('alter table cut.history add check (pg_advisory_xact_lock_shared(1) is not null)');
  const blocker = new Client(postgres.url);
  await blocker.connect();
  await blocker.query('select pg_advisory_lock(1)');
  const run = new Process({ cwd, args: ['migrate'], env: on('cut') });
  await eventually(() => expect(run.stdout).toContain('audit: 1 row copied'), 20_000);
  await stop(run, 'SIGKILL');
  await blocker.end();
  expect(await runToEnd({ env: on('cut') })).toMatchObject(refused('has not finished'));
  expect(await count('cut.audit')).toBe(0);

  expect(await migrate(cwd, 'cut')).toMatchObject({ code: 0 });
  expect([await count('cut.audit'), await count('cut.history')]).toEqual([1, 1]);
  expect(existsSync(join(cwd, '.sluice/migrate.tmp'))).toBe(false);
  await emptyTarget('cut');
});

test('later use of SQLite is copied while PostgreSQL is unused, and nothing else replaces its data', async () => {
  const cwd = await store(
    `${change(1)} insert into catalog_entries (kind, name, version, fields) values ('model', 'm', 1, '{}')`,
  );
  expect(await migrate(cwd, 'again')).toMatchObject({ code: 0 });
  expect(await migrate(await store(change(1)), 'again')).toMatchObject(
    refused('data of its own \\(in audit, catalog_entries'),
  );
  edit(cwd, (sqlite) => sqlite.exec(change(2)));
  expect(await runToEnd({ cwd, env: on('again') })).toMatchObject(refused('sluice migrate'));
  expect(await migrate(cwd, 'again')).toMatchObject({ code: 0 });
  await postgres.query("update again.audit set actor = 'changed'");
  edit(cwd, (sqlite) => sqlite.exec(change(3)));
  expect(await migrate(cwd, 'again')).toMatchObject(refused('Both .* have changed since the move'));
  expect(await count("again.audit where actor = 'changed'")).toBe(2);
});

test('a copy that differs, or a value that cannot be copied, fails and leaves no rows', async () => {
  const cwd = await store(change(1) + HISTORY);
  await emptyTarget('wrong');
  await postgres.query(
    "create rule spoil as on insert to wrong.history do also update wrong.history set content = 'x'",
  );
  expect(await migrate(cwd, 'wrong')).toMatchObject(refused('In history, the checksum is \\d+ in SQLite'));
  edit(cwd, (sqlite) => sqlite.exec("update history set expires_at = 'soon'"));
  expect(await migrate(cwd, 'wrong')).toMatchObject(refused('history cannot be copied: its column expires_at'));
  expect(await count('wrong.audit')).toBe(0);
});

test('a missing or newer source and a wrong URL are refused, without the password', async () => {
  const cwd = await store(`insert into migrations values (${MIGRATIONS.length + 1}, 1, 1)`);
  const url = postgres.url.replace('@', ':secret-password@');
  const cases: [string, string[], string][] = [
    [scratch(), ['--to', url], 'sluice.db does not exist'],
    [cwd, ['--to', url], 'Move it with the newer release'],
    [cwd, [], 'with --to or DATABASE_URL'],
    [cwd, [url], 'given with --to'],
    [cwd, ['--to', `${url}_missing`], 'does not exist'],
  ];
  for (const [folder, args, message] of cases) {
    const run = await runToEnd({ cwd: folder, args: ['migrate', ...args] });
    expect(run).toMatchObject(refused(message));
    expect(run.stdout + run.stderr).not.toContain('secret-password');
  }
});
