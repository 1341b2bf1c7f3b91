import { join } from 'node:path';
import Sqlite from 'libsql';
import { toFile } from 'openai';
import { createServer } from 'node:http';
import { Deployment, EMBEDDED } from '../support/deployment';
import { tenant } from '../support/fake-deployment';
import { HELLO } from '../support/gateway';
import { listen } from '../support/upstream';
import { eventually } from '../support/wait';
import { completion, failure, json } from '../support/wire';

const HOUR = 3_600_000;
let d: Deployment;
let serial = 0;
/** The paths that the provider denies knowing, and how often each has been asked for. */
const missing = new Map<string, number>();

beforeAll(async () => {
  const provider = createServer((request, out) => {
    const path = request.url!;
    request.resume().on('end', () => {
      if (request.method === 'POST')
        return json(out, { id: path.endsWith('files') ? `in-${serial}` : `batch-${serial}` });
      if (missing.has(path))
        return (missing.set(path, missing.get(path)! + 1), json(out, failure('No such object.'), 404));
      if (path.endsWith('/content')) return json(out, { response: { status_code: 200, body: completion('x') } });
      const id = path.split('/').at(-1)!;
      json(out, {
        id,
        status: 'completed',
        output_file_id: `out-${id}`,
        usage: { input_tokens: 10, output_tokens: 7 },
      });
    });
  });
  const base_url = `http://127.0.0.1:${await listen(provider)}/v1`;
  d = await Deployment.start(EMBEDDED, {
    config: {
      providers: { a: { type: 'openai-compatible', base_url } },
      models: { m: { targets: [{ provider: 'a', price: { input: 0, output: 1000 } }] } },
    },
    env: { SLUICE_JOB_POLL_INTERVAL: '100ms' },
  });
});

/** Starts a batch that is estimated at 1,000 output tokens, of which the provider denies a path for now. */
async function startDenied(pathOf: (batch: string) => string) {
  const path = pathOf(`batch-${++serial}`);
  missing.set(path, 0);
  const { id, openai } = await tenant(d);
  const body = { model: 'm', messages: HELLO, max_tokens: 1000 };
  const line = JSON.stringify({ custom_id: '1', method: 'POST', url: '/v1/chat/completions', body });
  const file = await openai.files.create({ file: await toFile(Buffer.from(line), 'in.jsonl'), purpose: 'batch' });
  await openai.batches.create({ input_file_id: file.id, endpoint: '/v1/chat/completions', completion_window: '24h' });
  const bills = async () => (await d.admin(`GET requests?endpoint=job&key_id=${id}`)).data;
  const deniedAgain = (before = missing.get(path)!) =>
    eventually(() => expect(missing.get(path)).toBeGreaterThan(before + 1));
  await deniedAgain();
  return { path, bills, deniedAgain };
}

/** Makes every unbilled job older by changing the stored times. */
const alter = (change: string) =>
  d.restart('SIGTERM', () => {
    const database = new Sqlite(join(d.first.cwd, '.sluice/sluice.db'));
    database.exec(`update objects set ${change} where due_at is not null`);
    database.close();
  });

const BATCH = (batch: string) => `/v1/batches/${batch}`;
const RESULTS = (batch: string) => `/v1/files/out-${batch}/content`;

test('a 404 that passes, for an old batch or for its results, leaves the bill exact', async () => {
  const jobs = [await startDenied(BATCH), await startDenied(RESULTS)];
  await alter(`request_id = '00' || substr(request_id, 3), missing_since = missing_since - ${23 * HOUR}`);
  for (const { path, bills, deniedAgain } of jobs) {
    await deniedAgain();
    expect(await bills()).toEqual([]);
    missing.delete(path);
    await eventually(async () => expect(await bills()).toMatchObject([{ output_tokens: 5, usage_estimated: false }]));
  }
});

test('after a day of 404s, a batch is billed at its estimate, and one with no results by its totals', async () => {
  const [lost, unread] = [await startDenied(BATCH), await startDenied(RESULTS)];
  await alter(`missing_since = missing_since - ${24 * HOUR}`);
  await eventually(async () => {
    expect(await lost.bills()).toMatchObject([{ output_tokens: 1000, usage_estimated: true, error_code: 'job_lost' }]);
    expect(await unread.bills()).toMatchObject([{ output_tokens: 7, outcome: 'ok' }]);
  });
});
