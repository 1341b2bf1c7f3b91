import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY_MS } from '@sluice/core';
import { scratchFolder } from '../children';
import { readDefinition } from '../definition';
import { DAYS, writeJournal } from '../ledger-rows';
import { Provider } from '../provider';
import { markdownTable, number } from '../report/format';
import { median } from '../statistics';
import { KEY, startTarget, type Target } from '../target';

const STREAMS = 20;
const PACE_MS = 20;
const REPEATS = 5;

/** Has a gateway flush a month's journal to the database, and then times reports while it relays paced streams. */
export async function ledger(rows: number, databaseUrl: string | undefined): Promise<number> {
  const data = scratchFolder();
  const end = Date.now() - (Date.now() % DAY_MS);
  const start = end - DAYS * DAY_MS;
  console.error(`Writing a journal of ${rows} requests`);
  mkdirSync(join(data, 'journal'));
  writeJournal(join(data, 'journal'), rows, start);

  const schema = `sluice_bench_${randomBytes(4).toString('hex')}`;
  const sluice = readDefinition('sluice');
  const store: Record<string, string> =
    databaseUrl === undefined ? {} : { DATABASE_URL: databaseUrl, SLUICE_DATABASE_SCHEMA: schema };
  const env = { ...sluice.env, ...store, SLUICE_DATA_DIR: data, SLUICE_MAX_JOURNAL_SIZE: '1024GiB' };
  const provider = await Provider.start(undefined);
  const startedAt = performance.now();
  const options = { upstream: provider.upstream, cores: undefined, readyTimeoutMs: Infinity };
  const target = await startTarget({ ...sluice, env }, options);
  while (/^sluice_ledger_backlog_bytes [1-9]/m.test(await get(target, '/metrics'))) await sleep(1000);
  const seconds = (performance.now() - startedAt) / 1000;

  const day = (time: number): string => new Date(time).toISOString().slice(0, 10);
  const month = `from=${day(start)}&to=${day(end)}`;
  const found = (JSON.parse(await get(target, `/admin/v1/usage?${month}`)) as { requests: number }).requests;
  if (found !== rows) throw new Error(`The ledger has ${found} of the ${rows} requests.`);
  const reports = {
    'None, for comparison': undefined,
    'The month by team': `usage?${month}&group_by=team`,
    'The same, from 10:30 to 10:30': `usage?from=${day(start)}T10:30Z&to=${day(end - DAY_MS)}T10:30Z&group_by=team`,
    'The month by tag': `usage?${month}&group_by=tag`,
    'The month by day, key and model, as CSV': `usage?${month}&group_by=day,key,model&format=csv`,
    "A team's latest 100 requests": 'requests?team=team-7',
    'A search of every row that finds none': 'requests?end_user=nobody',
  };
  const gaps = new Gaps(target);
  await sleep(2000);
  const table: string[][] = [];
  for (const [name, path] of Object.entries(reports)) {
    gaps.longest = 0;
    const times: number[] = [];
    for (let i = 0; i < REPEATS; i++)
      times.push(path === undefined ? await sleep(400, NaN) : await timed(target, path));
    await sleep(5 * PACE_MS);
    const shown = path === undefined ? ['', ''] : [number(median(times)), number(Math.max(...times))];
    table.push([name, ...shown, number(gaps.longest)]);
  }
  console.log(
    `${databaseUrl === undefined ? 'SQLite' : `PostgreSQL, in the schema ${schema},`} stored ${number(rows / seconds)} rows a second.\n`,
  );
  console.log(
    markdownTable({ head: ['Report', 'Median ms', 'Slowest ms', 'Longest gap in a stream, ms'], rows: table }),
  );
  return 0;
}

async function get({ baseUrl }: Target, path: string): Promise<string> {
  const reply = await fetch(new URL(path, baseUrl), { headers: { authorization: `Bearer ${KEY}` } });
  const text = await reply.text();
  if (!reply.ok) throw new Error(`${path} gave ${reply.status}: ${text}`);
  return text;
}

async function timed(target: Target, path: string): Promise<number> {
  const since = performance.now();
  await get(target, `/admin/v1/${path}`);
  return performance.now() - since;
}

/** Keeps paced streams open, and records the longest gap between events. */
class Gaps {
  longest = 0;

  constructor(target: Target) {
    for (let i = 0; i < STREAMS; i++) void this.follow(target);
  }

  private async follow({ baseUrl, headers, chatModel }: Target): Promise<void> {
    const messages = [{ role: 'user', content: `[fake: tokens=100000 pace=${PACE_MS}]` }];
    const body = JSON.stringify({ model: chatModel, stream: true, messages });
    const reader = (await fetch(`${baseUrl}/chat/completions`, { method: 'POST', headers, body })).body?.getReader();
    for (let last = performance.now(); (await reader?.read())?.done === false; last = performance.now())
      this.longest = Math.max(this.longest, performance.now() - last);
    throw new Error('A stream ended during the reports.');
  }
}
