import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import Sqlite from 'libsql';
import { Deployment, EMBEDDED, bearer, type Backend } from '../support/deployment';
import { ROOT, type Gateway } from '../support/gateway';
import { Upstream, listen, status } from '../support/upstream';
import { eventually } from '../support/wait';
import { PostgresServer } from './postgres-server';
import { BUCKET, S3Server, S3_KEYS } from './s3-server';

const DAY_MS = 86_400_000;

let s3: S3Server;
let postgres: PostgresServer;
let upstream: Upstream;
beforeAll(async () => {
  [s3, postgres, upstream] = await Promise.all([S3Server.start(), PostgresServer.start(), Upstream.start()]);
}, 60_000);

const envFor = (prefix: string, more: object = {}) => ({
  SLUICE_S3_URL: `s3://${BUCKET}/${prefix}`,
  SLUICE_S3_ENDPOINT: s3.url,
  SLUICE_S3_ACCESS_KEY_ID: S3_KEYS.accessKeyId,
  SLUICE_S3_SECRET_ACCESS_KEY: S3_KEYS.secretAccessKey,
  SLUICE_S3_INTERVAL: '200ms',
  ...more,
});

function configAt(price: number) {
  const { providers, models }: any = upstream.config;
  const targets = [{ provider: Object.keys(providers)[0], model: 'priced', price: { input: price, output: price } }];
  return { providers, models: { ...models, priced: { targets } } };
}

const start = (backend: Backend, env: Record<string, string>) =>
  Deployment.start(backend, { config: configAt(1), env });

/** Sends requests to each gateway at once, and returns their ids. */
function send(gateways: Gateway[], count: number, key?: string) {
  const { model } = upstream.lane();
  const one = async (gateway: Gateway) => {
    const reply = await gateway.chat(model, {}, key === undefined ? undefined : bearer(key));
    expect([reply.status, await reply.text()]).toEqual([200, expect.any(String)]);
    return reply.headers.get('x-request-id')!;
  };
  return Promise.all(gateways.flatMap((gateway) => Array.from({ length: count }, () => one(gateway))));
}

const backlogIs = (gateway: Gateway, rows: number) =>
  eventually(async () => expect(await gateway.metric('sluice_s3_backlog_rows')).toBe(rows), 20_000);

const holdsOnce = (prefix: string, ids: string[]) =>
  eventually(async () => expect((await s3.rows(prefix)).map(({ id }) => id).sort()).toEqual(ids.toSorted()), 20_000);

function onSqlite({ cwd }: Gateway, statement: string) {
  const database = new Sqlite(join(cwd, '.sluice/sluice.db'));
  try {
    database.exec(statement);
  } finally {
    database.close();
  }
}

test('two replicas on PostgreSQL export each row and its content once, through an outage of S3', async () => {
  const shared = { replicas: 2, fresh: () => ({ DATABASE_URL: postgres.url }) };
  const d = await start(
    shared,
    envFor('two/env=test', { SLUICE_S3_CONTENT: 'true', SLUICE_EXPORT_FAILED_CONTENT: 'false' }),
  );
  const { key } = await d.key({ team: await d.team({ log_content: true }) });
  const logged = await send(d.replicas, 20, key);
  const failed = await d.first.chat(upstream.lane(status(400)).model, {}, bearer(key));
  const others = [...(await send(d.replicas, 5)), failed.headers.get('x-request-id')!];
  await holdsOnce('two/env=test/requests/', [...logged, ...others]);
  await holdsOnce('two/env=test/contents/', logged);
  await backlogIs(d.first, 0);

  await s3.crash();
  logged.push(...(await send(d.replicas, 30, key)));
  await backlogIs(d.last, 120);
  expect(await d.last.metric('sluice_s3_backlog_seconds')).toBeGreaterThan(0);
  await eventually(() => expect(d.first.stdout + d.last.stdout).toContain('An upload to S3 failed (ECONNREFUSED)'));
  s3.launch();
  await backlogIs(d.last, 0);
  await holdsOnce('two/env=test/requests/', [...logged, ...others]);
  await holdsOnce('two/env=test/contents/', logged);

  const objects = await s3.objects('two/');
  for (const [name, rows] of Object.entries(objects))
    for (const { time } of rows)
      expect(name).toMatch(new RegExp(`/dt=${time.slice(0, 10)}/[\\da-f-]{36}\\.jsonl\\.gz$`));
  const [row, content] = ['requests', 'contents'].map(
    (dataset) => Object.entries(objects).find(([name]) => name.includes(dataset))![1][0],
  );
  expect({ ...row, http: 200 }).toEqual(await d.admin(`GET requests/${row.id}`));
  expect(content).not.toHaveProperty('provider_messages');
  expect({ ...content, provider_messages: [], http: 200 }).toMatchObject(
    await d.admin(`GET requests/${content.id}/content`),
  );
  await d.stop();
}, 60_000);

describe('on SQLite', () => {
  test.concurrent(
    'after a crash between an upload and its bookkeeping, the same bytes go to the same name',
    async () => {
      const puts: { url: string; body: Buffer }[] = [];
      // This passes each upload on to the real server, and withholds the first response.
      const relay = createServer((request, response) => {
        void buffer(request).then((body) => {
          const { method, headers, url } = request;
          const onward = forward(`${s3.url}${url}`, { method, headers }, (reply) => {
            if (reply.statusCode === 200) puts.push({ url: url!, body });
            if (puts.length > 1) reply.pipe(response.writeHead(reply.statusCode!));
            else reply.resume();
          });
          onward.on('error', () => response.destroy()).end(body);
        });
      });
      const d = await start(
        EMBEDDED,
        envFor('crash', { SLUICE_S3_ENDPOINT: `http://127.0.0.1:${await listen(relay)}` }),
      );
      const ids = await send(d.replicas, 5);
      await eventually(() => expect(puts).toHaveLength(1));
      ids.push(...(await send(d.replicas, 5)));
      await d.restart('SIGKILL', () => onSqlite(d.first, 'update export_chunks set leased_until = 0'));
      await holdsOnce('crash/', ids);
      await backlogIs(d.first, 0);
      expect(puts[1]).toEqual(puts[0]);
      await d.stop();
    },
    60_000,
  );

  test.concurrent(
    "with a wrong key, rows outlast the ledger's retention, and content that reaches its own is counted",
    async () => {
      const hook = `--import ${join(ROOT, 'test/support/set-clock.mjs')}`;
      const settings = { SLUICE_S3_CONTENT: 'true', SLUICE_LEDGER_RETENTION: '1d', SLUICE_CONTENT_RETENTION: '1d' };
      const past = new Date(Date.now() - 3 * DAY_MS).toISOString();
      const wrong = { SLUICE_S3_SECRET_ACCESS_KEY: 'wrong-secret-0123456789' };
      const d = await start(EMBEDDED, envFor('late', { ...settings, ...wrong, NODE_OPTIONS: hook, CLOCK_START: past }));
      const ids = await send(d.replicas, 3, (await d.key({ team: await d.team({ log_content: true }) })).key);
      await backlogIs(d.first, 6);
      await eventually(() => expect(d.first.stdout).toContain('(status 403, SignatureDoesNotMatch)'));
      expect(d.first.stdout).not.toContain('wrong-secret');
      // These are still in the journal when the process dies, and reach the database three days late.
      ids.push(...(await send(d.replicas, 2)));
      await d.restart('SIGKILL', undefined, { env: envFor('late', { ...settings, ...wrong }) });
      await eventually(async () => {
        expect(await d.first.metric('sluice_s3_rows_total', { outcome: 'expired' })).toBe(3);
        expect((await d.admin('GET requests')).data).toEqual([]);
      }, 20_000);
      expect(d.first.stdout).toContain('The content of 3 requests reached SLUICE_CONTENT_RETENTION');
      await d.restart('SIGTERM', undefined, { env: envFor('late', settings) });
      await holdsOnce(`late/requests/dt=${past.slice(0, 10)}/`, ids);
      expect(await s3.rows('late/contents/')).toEqual([]);
      await d.stop();
    },
    60_000,
  );

  test.concurrent(
    'repricings and adjustments have their own folders, and content stays out unless it is asked for',
    async () => {
      const d = await start(EMBEDDED, envFor('fixed'));
      const { id, key } = await d.key({ team: await d.team({ log_content: true }) });
      const row = await d.row(await d.first.chat('priced', {}, bearer(key)));
      await holdsOnce('fixed/', [row.id]);
      await d.restart('SIGTERM', undefined, { config: configAt(2) });
      const range = { from: row.time.slice(0, 10), to: '2999-01-01' };
      expect(await d.admin('POST repricings', { ...range, reason: 'Doubled.' })).toMatchObject({ changed_requests: 1 });
      const adjustment = await d.admin('POST adjustments', { key_id: id, usd: -1, reason: 'Sorry.' });
      await holdsOnce('fixed/', [row.id, row.id, adjustment.id]);
      expect(await s3.rows('fixed/requests/')).toMatchObject([{ cost_usd: row.cost_usd }]);
      expect(await s3.rows('fixed/repriced/')).toMatchObject([
        { cost_usd: 2 * row.cost_usd, original_cost_usd: row.cost_usd, repriced_at: expect.any(String) },
      ]);
      expect(await s3.rows('fixed/adjustments/')).toMatchObject([{ key_id: id, usd: -1 }]);
      await d.stop();
    },
    60_000,
  );
});
