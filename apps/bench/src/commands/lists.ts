import { setTimeout as sleep } from 'node:timers/promises';
import { DAY_MS } from '@sluice/core';
import { stringify } from 'yaml';
import { storeListedKeys } from '../accounts/listed-keys.repository';
import { startSharedStores } from '../accounts/shared-stores';
import { admin } from '../admin';
import { scratchFolder } from '../children';
import { readDefinition } from '../definition';
import { printTable } from '../features/print';
import { STORED_KEY, withItem } from '../features/stored-keys.repository';
import { meterCpu } from '../fleet/cpu-meter';
import { readStores } from '../fleet/store-monitor.repository';
import { GROUP_POLICY, teamName } from '../policies';
import { Provider } from '../provider';
import { number, type Table } from '../report/format';
import { startTarget, type Target } from '../target';

export interface ListsFlags {
  readonly keys: number;
  readonly days: number;
  readonly rounds: number;
}

const TEAMS = 100;
const TARGET_MS = 1000;
const PROBE_GAP_MS = 20;
const STORES = { sqlite: 'SQLite', postgres: 'PostgreSQL' };

/** Runs `bench lists`, which times the admin API's lists with many keys. It returns 1 if any takes over a second. */
export async function lists(wanted: readonly string[], flags: ListsFlags): Promise<number> {
  const provider = await Provider.start(undefined);
  const slow: string[] = [];
  for (const [name, title] of Object.entries(STORES)) {
    if (wanted.length > 0 && !wanted.includes(name)) continue;
    const stores = name === 'postgres' ? await startSharedStores(undefined) : undefined;
    const data = scratchFolder();
    const base = readDefinition('sluice');
    const teams = Object.fromEntries(Array.from({ length: TEAMS }, (_, i) => [teamName(i), GROUP_POLICY]));
    const files = {
      'sluice.yaml': base.files?.['sluice.yaml'] + stringify({ teams }, { aliasDuplicateObjects: false }),
    };
    const definition = {
      ...base,
      files,
      env: { ...base.env, SLUICE_DATA_DIR: data, ...stores?.env },
      key_route: undefined,
    };
    const start = (): ReturnType<typeof startTarget> =>
      startTarget(definition, { upstream: provider.upstream, cores: undefined });
    // The first start creates the tables and the teams.
    await (await start()).child.stop();
    await storeListedKeys(data, stores?.env.DATABASE_URL, { ...flags, teams: TEAMS });
    const target = await start();
    const postgres = stores && (await readStores(stores)).postgresPid;
    const processes = { gateways: [target.child.process.pid], postgres, valkey: undefined };
    await printTable(`${title}, ${number(flags.keys)} keys`, () => tabulate(target, processes, flags, slow));
    await target.child.stop();
    await stores?.stop();
  }
  if (slow.length > 0) console.error(`error: These took over a second: ${slow.join(', ')}`);
  return Number(slow.length > 0);
}

async function tabulate(
  target: Target,
  processes: Parameters<typeof meterCpu>[0],
  { keys, days, rounds }: ListsFlags,
  slow: string[],
): Promise<Table> {
  let probes = 0;
  const lookUpKey = async (): Promise<void> => {
    const headers = { authorization: `Bearer ${withItem(STORED_KEY, probes++ % keys)}` };
    const reply = await fetch(new URL('/v1/models', target.baseUrl), { headers });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`A key's lookup gave ${reply.status}: ${text}`);
  };
  await lookUpKey();
  const rows = [];
  for (const path of pathsFor(keys, days)) {
    const times: number[] = [];
    let [isRunning, longestLookup, items] = [true, 0, 0];
    const probe = async (): Promise<void> => {
      for (; isRunning; await sleep(PROBE_GAP_MS)) longestLookup = Math.max(longestLookup, await timed(lookUpKey));
    };
    const read = async (): Promise<void> => {
      for (let round = 0; round < rounds; round++)
        times.push(await timed(async () => (items = (await admin<{ data: unknown[] }>(target, path)).data.length)));
    };
    const stopMeter = meterCpu(processes);
    await Promise.all([probe(), read().finally(() => (isRunning = false))]);
    const cpuMs = stopMeter(rounds).total / 1000;
    if (items === 0) throw new Error(`${path} found nothing.`);
    const median = times.sort((a, b) => a - b)[Math.floor(rounds / 2)] as number;
    if (median > TARGET_MS) slow.push(path);
    rows.push([path, ...[items, median, Math.max(...times), cpuMs, longestLookup].map(number)]);
  }
  return { head: ['List', 'Items', 'Median ms', 'Slowest ms', 'CPU ms', 'Slowest key lookup meanwhile, ms'], rows };
}

/** Each search is for the first or the last key, so that it must read the whole table. */
function pathsFor(keys: number, days: number): string[] {
  const day = (later: number): string => new Date(Date.now() + later * DAY_MS).toISOString().slice(0, 10);
  const ofKeys = [
    'order=asc',
    'order=desc',
    'sort=expires',
    'sort=last_used',
    'sort=last_used&order=desc',
    'sort=budget_used&order=desc',
    'expires_before=2101-01-01',
    `unused_since=${day(-30)}`,
    'min_budget_used=100',
    'min_budget_used=80&sort=last_used',
    `team=${teamName(1)}&sort=budget_used`,
    `search=app-${keys - 1}`,
    `search=user-${keys - 1}@`,
    `search=${teamName(1)}`,
    'search=app&sort=budget_used&order=desc',
  ];
  return [
    ...ofKeys.map((query) => `keys?limit=50&${query}`),
    'keys?limit=1000&include_revoked=true',
    'budgets',
    `usage?group_by=key&limit=1000&from=${day(-days)}`,
    'audit?limit=50',
    'audit?limit=50&search=app-0',
    'audit?limit=50&actor=user-0@example.com',
    'teams',
    'users?limit=50',
    `users?limit=50&search=user-${keys - 1}@`,
  ];
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
