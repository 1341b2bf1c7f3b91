import { setTimeout as sleep } from 'node:timers/promises';
import { printSetting, printTable } from '../features/print';
import { Fleet, type FleetOptions } from '../fleet/fleet';
import { rotated } from '../plan';
import { Provider } from '../provider';
import { NOT_MEASURED, number, type Table } from '../report/format';

export interface KeysFlags {
  readonly keys: number;
  readonly teams: number;
  readonly rounds: number;
  readonly time: number;
}

const FEW = 10;
const CONNECTIONS = 32;
/** The warm-up is a count and not a duration, so that the JIT compiler sees as much in a slow gateway as in a fast one. */
const WARM_UP_REQUESTS_PER_MS = 7;
const MAX_WARM_UP_SECONDS = 600;
/** A budget is reread for this long after its last use, which is part of what a request costs. */
const BACKGROUND_WORK_MS = 6500;

const STORES = [
  { name: 'sqlite', title: 'SQLite', shared: false },
  { name: 'postgres', title: 'PostgreSQL and Valkey', shared: true },
];

/** Runs `bench keys`, which compares the cost of a request with a few busy keys and with many. */
export async function keys(wanted: readonly string[], flags: KeysFlags): Promise<number> {
  const { teams, rounds, time } = flags;
  const { pinning } = printSetting(`--keys ${flags.keys} --teams ${teams} --rounds ${rounds} --time ${time}`);
  const provider = await Provider.start(pinning?.load);
  for (const { name, title, shared } of STORES) {
    if (wanted.length === 0 || wanted.includes(name))
      await printTable(title, () => tabulate({ shared, replicas: 1, teams, provider, pinning }, flags));
  }
  return 0;
}

/** Each count has a gateway and stores of its own. They take turns, so that drift in the machine's speed cancels out. */
async function tabulate(options: Omit<FleetOptions, 'keys'>, flags: KeysFlags): Promise<Table> {
  const warm = [];
  for (const keys of [flags.keys, Math.min(FEW, flags.keys)]) {
    console.error(`  warming up, ${number(keys)} keys`);
    const fleet = await Fleet.start({ ...options, keys });
    const requests = Math.max(keys, WARM_UP_REQUESTS_PER_MS * flags.time);
    const { perSecond } = await fleet.load({ connections: 4 * CONNECTIONS, seconds: MAX_WARM_UP_SECONDS, requests });
    console.error(`  warm after ${number(requests / perSecond)} s`);
    warm.unshift({ keys, fleet });
  }
  const finishBackgroundWork = (): Promise<void> => sleep(Math.min(BACKGROUND_WORK_MS, 3 * flags.time));
  await finishBackgroundWork();

  const cases = await Promise.all(warm.map(async (each) => ({ ...each, sent: 0, stop: await each.fleet.meterCpu() })));
  for (let round = 1; round <= flags.rounds; round++) {
    console.error(`  round ${round}`);
    for (const each of rotated(round, cases))
      each.sent += (await each.fleet.load({ connections: CONNECTIONS, seconds: flags.time / 1000 })).requests;
  }
  await finishBackgroundWork();
  // The figures are read first, because the check's reports take CPU and memory.
  const figures = cases.map(({ keys, sent, stop, fleet }) => ({ keys, sent, cost: stop(sent), peak: fleet.peakMib }));
  for (const { fleet } of cases) {
    await fleet.checkLedger();
    await fleet.stop();
  }

  const [few, many] = figures as [(typeof figures)[0], (typeof figures)[0]];
  const parts = ['gateway', 'postgres', 'valkey', 'total'] as const;
  const ratios = parts.map((part) => (few.cost[part] ? `${number(many.cost[part] / few.cost[part])}×` : NOT_MEASURED));
  const rows = figures.map(({ keys, sent, cost, peak }) =>
    [keys, sent, ...parts.map((part) => cost[part] || null), peak].map(number),
  );
  return {
    head: ['Busy keys', 'Requests', 'Gateway µs', 'PostgreSQL µs', 'Valkey µs', 'Total µs', 'Gateway, peak MiB'],
    rows: [...rows, ['Ratio', '', ...ratios, '']],
  };
}
