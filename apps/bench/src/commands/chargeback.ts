import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY_MS } from '@sluice/core';
import { USERS, generateMonth } from '../chargeback-rows.repository';
import { readDefinition } from '../definition';
import { DAYS } from '../ledger-rows';
import { Provider } from '../provider';
import { markdownTable, number } from '../report/format';
import { median } from '../statistics';
import { KEY, startTarget, type Target } from '../target';

const REPEATS = 5;
const TRAFFIC_MS = 20_000;
const CLIENTS = 10;
const PAUSE_MS = 50;

/** Times a month's chargeback reports in PostgreSQL, and then live requests before and during a repricing of it. */
export async function chargeback(rows: number, databaseUrl: string): Promise<number> {
  const schema = `sluice_bench_${randomBytes(4).toString('hex')}`;
  const sluice = readDefinition('sluice');
  const env = { ...sluice.env, DATABASE_URL: databaseUrl, SLUICE_DATABASE_SCHEMA: schema };
  const { upstream } = await Provider.start(undefined);
  const target = await startTarget(
    { ...sluice, env, files: { 'sluice.yaml': CONFIG } },
    { upstream, cores: undefined, readyTimeoutMs: Infinity },
  );
  const end = Date.now() - (Date.now() % DAY_MS);
  const [from, to] = [end - DAYS * DAY_MS, end].map((time) => new Date(time).toISOString().slice(0, 10));
  console.error(`Generating ${rows} requests of ${USERS} users in the schema ${schema}`);
  await generateMonth(databaseUrl, schema, rows, end - DAYS * DAY_MS);

  const month = `usage?from=${from}&to=${to}`;
  const { requests } = JSON.parse(await admin(target, month)) as { requests: number };
  if (requests !== rows) throw new Error(`The ledger has ${requests} of the ${rows} requests.`);
  const reports = {
    'The month by user and provider, first page': `${month}&group_by=user,provider`,
    'The same, whole, as CSV': `${month}&group_by=user,provider&format=csv`,
    'The same, from 10:30 on the first day': `usage?from=${from}T10:30Z&to=${to}&group_by=user,provider&format=csv`,
    "One user's month by key": `${month}&user=user-7&group_by=key`,
    "One customer's month by provider": `${month}&end_user=customer-7&group_by=provider`,
    "One customer's latest requests": 'requests?end_user=customer-7',
  };
  const table: string[][] = [];
  for (const [name, path] of Object.entries(reports)) {
    const times: number[] = [];
    for (let i = 0; i < REPEATS; i++) times.push(await timed(() => admin(target, path)));
    table.push([name, number(median(times)), number(Math.max(...times))]);
  }
  console.log(`${markdownTable({ head: ['Report', 'Median ms', 'Slowest ms'], rows: table })}\n`);

  await traffic(target, TRAFFIC_MS / 4);
  const before = await traffic(target, TRAFFIC_MS);
  const startedAt = performance.now();
  const [started, during] = await Promise.all([
    admin(target, 'repricings', { from, to, reason: 'A benchmark.' }),
    traffic(target, TRAFFIC_MS),
  ]);
  const { id } = JSON.parse(started) as { id: string };
  const repricing = JSON.parse(await admin(target, `repricings/${id}`)) as { changed_requests: number };
  const rate = repricing.changed_requests / ((performance.now() - startedAt) / 1000);
  const head = ['Live requests', 'Count', 'Median ms', '99th percentile ms', 'Slowest ms'];
  console.log(
    markdownTable({
      head,
      rows: [
        ['Before', ...before],
        ['During a repricing of the month', ...during],
      ],
    }),
  );
  console.log(`\nThe repricing changed ${number(rate)} requests a second.`);
  return 0;
}

const PROVIDERS = ['provider-0', 'provider-1', 'provider-2'];

/** Every generated request has a target here, at another price than it was recorded with. */
const CONFIG = `providers:
${PROVIDERS.map((name) => `  ${name}: { type: openai, base_url: '{provider}', api_key: '\${PROVIDER_KEY}' }`).join('\n')}
models:
  demo: { targets: [{ provider: provider-0, model: '{provider_model}', price: { input: 0.15, output: 0.6 } }] }
  model-*:
    targets:
${PROVIDERS.map((name) => `      - { provider: ${name}, model: 'model-*', price: { input: 2, output: 8 } }`).join('\n')}
`;

async function admin({ baseUrl }: Target, path: string, body?: object): Promise<string> {
  const init = {
    method: body ? 'POST' : 'GET',
    body: JSON.stringify(body),
    headers: { authorization: `Bearer ${KEY}` },
  };
  return textOf(await fetch(new URL(`/admin/v1/${path}`, baseUrl), init));
}

async function textOf(reply: Response): Promise<string> {
  const text = await reply.text();
  if (!reply.ok) throw new Error(`${reply.url} gave ${reply.status}: ${text}`);
  return text;
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const since = performance.now();
  await work();
  return performance.now() - since;
}

/** Sends small chats from several clients, and returns their count, median, 99th percentile and maximum. */
async function traffic({ baseUrl, headers, chatModel }: Target, ms: number): Promise<string[]> {
  const body = JSON.stringify({ model: chatModel, messages: [{ role: 'user', content: 'Hello' }] });
  const times: number[] = [];
  const until = performance.now() + ms;
  const client = async (): Promise<void> => {
    for (; performance.now() < until; await sleep(PAUSE_MS))
      times.push(
        await timed(() => fetch(`${baseUrl}/chat/completions`, { method: 'POST', headers, body }).then(textOf)),
      );
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  times.sort((a, b) => a - b);
  const at = (share: number): number => times[Math.ceil(times.length * share) - 1] ?? NaN;
  return [times.length, at(0.5), at(0.99), at(1)].map((value) => number(value));
}
