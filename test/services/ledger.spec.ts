import 'reflect-metadata';
import { Secret } from '@sluice/core';
import { Client } from 'pg';
import { backfillContract } from '../contract/backfill';
import { rollupsContract } from '../contract/rollups';
import { upgradeContract } from '../contract/upgrade';
import { Deployment, bearer } from '../support/deployment';
import { startFake, type Fake } from '../support/fake-deployment';
import { BIN, Gateway, body, refusal } from '../support/gateway';
import { Upstream, answer } from '../support/upstream';
import { eventually, gate } from '../support/wait';
import { PostgresServer } from './postgres-server';

let postgres: PostgresServer;
let upstream: Upstream;
beforeAll(async () => ([postgres, upstream] = await Promise.all([PostgresServer.start(), Upstream.start()])));

const envOf = (schema: string) => ({ DATABASE_URL: postgres.url, SLUICE_DATABASE_SCHEMA: schema });
const targetOf = (schema: string) => ({
  postgres: { url: new Secret(postgres.url), schema },
  settings: { dataDir: '', databaseTimeout: 10_000 } as any,
});

describe('rollups in PostgreSQL', () => rollupsContract(() => targetOf('rollups')));

describe('the backfill in PostgreSQL', () => backfillContract(() => targetOf('backfill')));

describe('a PostgreSQL database and a journal from release 9638efe', () =>
  upgradeContract('postgres', async (dump) => {
    await postgres.query(dump);
    return { env: envOf('sluice'), target: targetOf('sluice') };
  }));

describe('reports while requests wait in a journal', () => {
  let d: Deployment;
  let fake: Fake;
  /** Holds up the ledger's writes, and no reads, until the function that this gives is called. */
  async function lockRequests() {
    const client = new Client({ connectionString: postgres.url });
    await client.connect();
    await client.query('begin; lock table waiting.requests in exclusive mode');
    return () => client.end();
  }

  beforeAll(async () => {
    const env = { ...envOf('waiting'), SLUICE_DATABASE_TIMEOUT: '2s' };
    fake = await startFake();
    const { providers, models } = upstream.config;
    const config = {
      providers: { ...providers, fake: fake.config },
      models: { ...models, stateful: { targets: [{ provider: 'fake', model: 'real' }] } },
    };
    d = await Deployment.start({ replicas: 2, fresh: () => env }, { config });
  });
  afterAll(() => d.stop());

  test("wait for this replica's, while a budget says that its spend is incomplete", async () => {
    const { id, key } = await d.key({ budget: { usd: 100, period: 'total' } });
    const unlock = await lockRequests();
    expect(await d.outcome(key, 'm', { max_tokens: 5 }, d.first)).toBe('ok');
    const report = d.admin(`GET usage?key_id=${id}`);
    expect((await d.admin(`GET keys/${id}`)).budget).toMatchObject({ spent_usd: 0, spent_incomplete: true });
    await unlock();
    expect(await report).toMatchObject({ requests: 1 });
    expect((await d.admin(`GET keys/${id}`)).budget).not.toHaveProperty('spent_incomplete');
  });

  test('fail, as does the check of who owns an id, if the journal cannot be stored', async () => {
    const { key } = await d.key();
    const unlock = await lockRequests();
    const id = (await d.first.chat('m')).headers.get('x-request-id');
    const lane = upstream.lane();
    const messages = [{ role: 'user', content: [{ type: 'file', file: { file_id: 'file-of-unknown-owner' } }] }];
    const replies = await Promise.all([
      ...['usage', 'requests', `requests/${id}`].map((path) => d.first.send(`/admin/v1/${path}`)),
      d.first.chat(lane.model, { messages }, bearer(key)),
    ]);
    await unlock();
    expect([replies.map(({ status }) => status), lane.calls]).toEqual([Array(4).fill(503), []]);
  });

  test('a response that another replica has just stored for one tenant is refused to another', async () => {
    const [owner, other] = [await d.key(), await d.key()];
    const ask = (gateway: Gateway, key: string, fields: object = {}) =>
      gateway.send('/v1/responses', { model: 'stateful', input: 'Hi', ...fields }, bearer(key));
    const { id } = await body(ask(d.last, owner.key));
    const before = fake.seen.length;
    expect(await refusal(ask(d.first, other.key, { previous_response_id: id }))).toMatchObject({
      code: 'response_not_found',
    });
    expect(fake.seen).toHaveLength(before);
  });

  test('wait for a replica that says it is working through a backlog', async () => {
    const now = Date.now();
    await postgres.query("insert into waiting.replicas values ('behind', $1, $2)", [now, now - 60_000]);
    const report = d.admin('GET usage');
    expect(await Promise.race([report, d.key({ budget: { usd: 1, period: 'day' } })])).toMatchObject({
      budget: { spent_incomplete: true },
    });
    await postgres.query("delete from waiting.replicas where id = 'behind'");
    expect(Date.parse((await report).complete_until)).toBeGreaterThan(now - 60_000);
  });

  test('say from when on a crashed replica may be missing, until its journal is stored', async () => {
    const { id, key } = await d.key();
    const unlock = await lockRequests();
    expect(await d.outcome(key)).toBe('ok');
    const answered = Date.now();
    d.last.child.kill('SIGKILL');
    await d.last.exited;
    await unlock();
    const csv = await d.first.send('/admin/v1/usage?format=csv');
    const { complete_until } = await d.admin('GET usage');
    expect(Date.parse(complete_until)).toBeLessThanOrEqual(answered);
    expect(csv.headers.get('x-sluice-complete-until')).toBe(complete_until);
    const next = await Gateway.start({ cwd: d.last.cwd, config: upstream.config, env: envOf('waiting') });
    next.child.kill();
    await next.exited;
    expect(await d.admin(`GET usage?key_id=${id}`)).toMatchObject({ requests: 1, complete_until: null });
  });
});

describe('a data folder that takes no more bytes', () => {
  /** Has `count` requests open at a gateway whose files cannot grow. `finish` answers them. */
  async function openRequests(schema: string, count: number) {
    const command = ['/bin/bash', '-c', 'ulimit -f 0; exec "$0" "$1"', process.execPath, BIN];
    const env = { ...envOf(schema), SLUICE_FLUSH_TIMEOUT: '1s' };
    const gateway = await Gateway.start({ command, config: upstream.config, env });
    const { open, opened } = gate();
    const lane = upstream.lane((...call) => opened.then(() => answer(...call)));
    const replies = Array.from({ length: count }, () => body(gateway.chat(lane.model)));
    await eventually(() => expect(lane.calls).toHaveLength(count));
    return { gateway, finish: () => (open(), Promise.all(replies)) };
  }

  test('loses no request at an orderly stop', async () => {
    const { gateway, finish } = await openRequests('full_folder', 50);
    await finish();
    expect(await refusal(gateway.chat('m'))).toMatchObject({ status: 503, code: 'ledger_unavailable' });
    gateway.child.kill();
    expect(await gateway.exited).toBe(0);
    expect(await postgres.query('select count(*)::int from full_folder.requests')).toEqual([{ count: 50 }]);
  });

  test('with the database down too, shows the backlog, and a stop says what it lost and exits with 1', async () => {
    const { gateway, finish } = await openRequests('both_down', 3);
    await postgres.crash();
    await finish();
    expect(await gateway.metric('sluice_ledger_backlog_bytes')).toBeGreaterThan(3 * 300);
    await eventually(async () => expect(await gateway.metric('sluice_ledger_backlog_seconds')).toBeGreaterThan(0));
    gateway.child.kill();
    expect(await gateway.exited).toBe(1);
    expect(gateway.stdout + gateway.stderr).toMatch(/Requests lost from the ledger.*: 3\./);
  });
});
