import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY_MS } from '@sluice/core';
import { startSharedStores } from '../accounts/shared-stores';
import { adminText, ledgerSize } from '../admin';
import { Child, scratchFolder } from '../children';
import { readDefinition } from '../definition';
import { DAYS, writeJournal } from '../ledger-rows';
import { ROOT } from '../paths';
import { Provider } from '../provider';
import { markdownTable, number } from '../report/format';
import { KEY, startTarget, type Target } from '../target';

const BUDGET = { usd: 0.0005, period: 'month' };
const MAX_CHATS = 1000;
const MIB = 2 ** 20;

/** Moves a month's ledger from SQLite to PostgreSQL. Fails unless the reports are equal, and keys and budgets work. */
export async function migrate(rows: number): Promise<number> {
  const data = scratchFolder();
  const start = Date.now() - (Date.now() % DAY_MS) - DAYS * DAY_MS;
  console.error(`Storing ${rows} requests in SQLite`);
  mkdirSync(join(data, 'journal'));
  writeJournal(join(data, 'journal'), rows, start);
  const sluice = readDefinition('sluice');
  const { upstream } = await Provider.start(undefined);
  const serve = (env: Record<string, string>): ReturnType<typeof startTarget> =>
    startTarget(
      { ...sluice, key_route: undefined, env: { ...sluice.env, SLUICE_MAX_JOURNAL_SIZE: '1024GiB', ...env } },
      { upstream, cores: undefined, readyTimeoutMs: Infinity },
    );

  const embedded = await serve({ SLUICE_DATA_DIR: data });
  const [working, spent] = [await createKey(embedded, 'working', 100), await createKey(embedded, 'spent', BUDGET.usd)];
  let served = 0;
  while (served < MAX_CHATS && (await chat(embedded, spent)) === 'ok') served++;
  check('The budget on SQLite', await chat(embedded, spent), 'insufficient_quota');
  const stored = await ledgerSize(embedded);
  if (served === 0 || stored < rows + served) throw new Error(`The ledger has only ${stored} requests.`);
  const before = await reports(embedded, start);
  await embedded.child.stop();

  const stores = await startSharedStores(undefined);
  try {
    const { seconds, peakBytes } = await runMove(data, stores.env.DATABASE_URL);
    const moved = await serve({ ...stores.env, SLUICE_DATA_DIR: scratchFolder() });
    const after = await reports(moved, start);
    for (const [path, text] of before) if (after.get(path) !== text) throw new Error(`The report ${path} differs.`);
    check('The working key', await chat(moved, working), 'ok');
    check('The key with a spent budget', await chat(moved, spent), 'insufficient_quota');
    await moved.child.stop();
    const size = statSync(join(data, 'sluice.db')).size;
    const head = ['Requests', 'sluice.db, MiB', 'Seconds', 'Peak memory, MiB'];
    const figures = [stored, size / MIB, seconds, peakBytes / MIB].map((figure) => number(figure));
    console.log(markdownTable({ head, rows: [figures] }));
    console.log(`\nAll ${before.size} reports are equal. A stored key works, and a spent budget still refuses.`);
    return 0;
  } finally {
    await stores.stop();
  }
}

async function runMove(data: string, url: string): Promise<{ seconds: number; peakBytes: number }> {
  const startedAt = performance.now();
  const child = new Child({
    command: [process.execPath, join(ROOT, 'dist/apps/gateway/src/main.js'), 'migrate', '--to', url],
    folder: scratchFolder(),
    env: { SLUICE_DATA_DIR: data },
    cores: undefined,
    stdio: ['ignore', process.stderr, process.stderr],
  });
  let peakBytes = 0;
  for (; child.alive; await sleep(50)) peakBytes = Math.max(peakBytes, peakMemoryOf(child));
  if ((await child.exited) !== 0) throw new Error('sluice migrate failed.');
  return { seconds: (performance.now() - startedAt) / 1000, peakBytes };
}

/** Returns the kernel's record of the process's largest resident size, or zero once the process has ended. */
function peakMemoryOf({ process: { pid } }: Child): number {
  try {
    return 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);
  } catch {
    return 0;
  }
}

/** Returns the text of each report, without the field that says when it was made. */
async function reports(target: Target, start: number): Promise<Map<string, string>> {
  const day = (offset: number): string => new Date(start + offset * DAY_MS).toISOString().slice(0, 10);
  const month = `from=${day(0)}&to=${day(DAYS + 2)}`;
  const paths = [
    ...['team', 'tag', 'provider', 'day,key,model'].map((by) => `usage?${month}&group_by=${by}&format=csv`),
    `usage?${month}&group_by=model`,
    `usage?from=${day(0)}T10:30Z&to=${day(DAYS - 1)}T10:30Z&group_by=team&format=csv`,
    ...['requests', 'requests?team=team-7', 'requests?end_user=user-7', 'keys', 'budgets', 'audit'],
  ];
  const texts = new Map<string, string>();
  for (const path of paths) texts.set(path, (await adminText(target, path)).replace(/"complete_until":"[^"]*"/, ''));
  return texts;
}

function post({ baseUrl }: Target, path: string, key: string, body: object): Promise<Response> {
  const headers = { authorization: `Bearer ${key}` };
  return fetch(new URL(path, baseUrl), { method: 'POST', headers, body: JSON.stringify(body) });
}

async function createKey(target: Target, name: string, usd: number): Promise<string> {
  const reply = await post(target, '/admin/v1/keys', KEY, { name, budget: { ...BUDGET, usd } });
  if (!reply.ok) throw new Error(`A key could not be created: ${await reply.text()}`);
  return ((await reply.json()) as { key: string }).key;
}

/** Returns `ok`, or the code of the error. */
async function chat(target: Target, key: string): Promise<string> {
  const body = { model: target.chatModel, max_tokens: 50, messages: [{ role: 'user', content: 'Hello' }] };
  const reply = await post(target, '/v1/chat/completions', key, body);
  return ((await reply.json()) as { error?: { code: string } }).error?.code ?? 'ok';
}

function check(what: string, found: string, expected: string): void {
  if (found !== expected) throw new Error(`${what} gave ${found}, and not ${expected}.`);
}
