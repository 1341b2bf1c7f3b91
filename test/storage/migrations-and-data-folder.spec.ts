import { hash } from 'node:crypto';
import { mkdirSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MIGRATIONS } from '@sluice/storage';
import Sqlite from 'libsql';
import { migrationsContract } from '../contract/migrations';
import { Deployment, EMBEDDED } from '../support/deployment';
import { Gateway, runToEnd, scratch } from '../support/gateway';
import { eventually } from '../support/wait';

describe('migrations in SQLite', () =>
  migrationsContract(() => ({ postgres: undefined, settings: { dataDir: scratch(), databaseTimeout: 5000 } as any })));

test('no released migration has been edited', () => {
  const text = (i: number) =>
    [...MIGRATIONS[i]!.statements('sqlite'), ...MIGRATIONS[i]!.statements('postgres')]
      // A step that is code is held by the tests that upgrade an earlier release's data.
      .filter((step) => typeof step === 'string')
      .join()
      .replace(/\s+/g, ' ');
  expect(MIGRATIONS.map((_, i) => hash('sha256', text(i)).slice(0, 16))).toEqual([
    'f8e8de64c393473c',
    '2e0ace2bf656fa64',
    '48fd4f19f36f08cd',
    '7e5f2e502ca48936',
    'f0196eac012e2ae7',
    'db3976842798ae23',
    '570c149f363ecc86',
  ]);
});

test('a key is stored only as its SHA-256, in a private folder that one process holds', async () => {
  const d = await Deployment.start(EMBEDDED, {});
  const { key } = await d.key();
  expect(await runToEnd({ cwd: d.first.cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('another Sluice process is using'),
  });
  await d.stop('SIGTERM');
  const folder = join(d.first.cwd, '.sluice');
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  for (const name of readdirSync(folder).filter((file) => file.startsWith('sluice.db')))
    expect(readFileSync(join(folder, name)).includes(key)).toBe(false);
  expect(new Sqlite(join(folder, 'sluice.db')).prepare('select hash from keys').all()).toEqual([
    { hash: hash('sha256', key) },
  ]);
});

test.each([
  ['journal/000000000001.jsonl', '{"sluice_journal":2}\nanything\n', /journal is version 2, from a newer release/],
  ['journal/open.jsonl', '{"sluice_journal":2}\n', /journal is version 2/],
  [
    'sluice.db',
    'not a database, though long enough to hold the header of one'.repeat(9),
    /sluice\.db: file is not a database/,
  ],
])('%s that cannot be read stops the start, and is left as it is', async (name, content, message) => {
  const cwd = scratch();
  mkdirSync(join(cwd, '.sluice/journal'), { recursive: true });
  writeFileSync(join(cwd, '.sluice', name), content);
  expect(await runToEnd({ cwd })).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  expect(readFileSync(join(cwd, '.sluice', name), 'utf8')).toBe(content);
});

test('while the journal cannot be written, requests are refused, and the one in hand is not lost', async () => {
  const gateway = await Gateway.start();
  const folder = join(gateway.cwd, '.sluice/journal');
  rmSync(folder, { recursive: true });
  expect((await gateway.chat('demo')).status).toBe(200);
  expect(await (await gateway.chat('demo')).json()).toMatchObject({ error: { code: 'ledger_unavailable' } });
  await eventually(() => expect(gateway.stdout).toMatch(/journal cannot be written \(ENOENT/));
  mkdirSync(folder);
  await eventually(async () => expect((await gateway.chat('demo')).status).toBe(200));
  expect(await (await gateway.send('/admin/v1/usage')).json()).toMatchObject({ requests: 2 });
});
