import { setTimeout as sleep } from 'node:timers/promises';
import { startSharedStores, type SharedStores } from '../accounts/shared-stores';
import { STORED_CUSTOMER, TEAM, storeAccounts, type AccountCounts } from '../accounts/stored-accounts.repository';
import { admin, ledgerSize } from '../admin';
import { scratchFolder, type Child } from '../children';
import { readDefinition, type Definition } from '../definition';
import { printSetting, printTable } from '../features/print';
import { STORED_KEY, withItem } from '../features/stored-keys.repository';
import { CHAT, fieldsOf } from '../features/workloads';
import { wrkClosedLoop } from '../load';
import { measure } from '../measure';
import { ProcessTree } from '../process-tree';
import { Provider } from '../provider';
import { number, type Table } from '../report/format';
import type { Sample, Setting } from '../results';
import { HOOK, memoryLimitEnv } from '../soak/memory-limit';
import { startTarget, type Target } from '../target';

export interface AccountsFlags extends AccountCounts {
  readonly time: number;
  /** The memory limit of the container that the gateway is sized for, in MiB. */
  readonly memory: number;
}

interface Case {
  readonly name: string;
  /** The number of values that `{item}` cycles through, in the key, or else in `customer`. */
  readonly count: number;
  readonly customer?: string;
}

interface Bench {
  readonly target: Target & { child: Child };
  readonly stores: SharedStores | undefined;
  readonly provider: Provider;
  readonly pinning: Setting['pinning'];
}

const CONNECTIONS = 16;
const FEW = 10;
/** The most values that the six digits of `{item}` can have. */
export const MAX_ITEMS = 1_000_000;
/** A budget is reread for this long after its last use, which is part of what a request costs. */
const BACKGROUND_WORK_MS = 6500;

/** Every request has a budget on its user, its membership, its team, the organization and any customer. None is reached. */
const BUDGET = '{ usd: 1000000, period: month }';
const ACCOUNTS = `
organization: { budget: ${BUDGET}, user_budget: ${BUDGET}, user_limits: { rpm: 10000000 } }
teams:
  ${TEAM}: { budget: ${BUDGET}, member_budget: ${BUDGET}, customer_budget: ${BUDGET} }
`;

/** Runs `bench accounts`. Rejects at a wrong response, or if the ledger has not charged the accounts. */
export async function accounts(wanted: readonly string[], flags: AccountsFlags): Promise<number> {
  const { pinning } = printSetting(
    `--users ${flags.users} --customers ${flags.customers} --memory ${flags.memory} --time ${flags.time}`,
  );
  const provider = await Provider.start(pinning?.load);
  const isWanted = (name: string): boolean => wanted.length === 0 || wanted.includes(name);
  if (isWanted('sqlite')) await printTable('SQLite', () => tabulate({ provider, pinning, stores: undefined }, flags));
  if (isWanted('postgres')) {
    const stores = await startSharedStores(pinning?.load);
    await printTable('PostgreSQL and Valkey', () => tabulate({ provider, pinning, stores }, flags));
    await stores.stop();
  }
  return 0;
}

/** One process serves all the cases in turn, so the last row's memory includes every cache that they have filled. */
async function tabulate(setup: Omit<Bench, 'target'>, flags: AccountsFlags): Promise<Table> {
  const { provider, pinning, stores } = setup;
  const data = scratchFolder();
  const definition = definitionOf({ SLUICE_DATA_DIR: data, ...memoryLimitEnv(flags.memory * 2 ** 20), ...stores?.env });
  const options = { upstream: provider.upstream, cores: pinning?.target };
  const empty = await startTarget(definition, options);
  const emptyRow = ['No accounts, at start', number(empty.readyMs), '', '', '', '', residentMib(empty.child)];
  await empty.child.stop();
  await storeAccounts(data, stores?.env.DATABASE_URL, flags);

  const bench = { ...setup, target: await startTarget(definition, options) };
  const { readyMs, child } = bench.target;
  const rows = [emptyRow, ['All stored, at start', number(readyMs), '', '', '', '', residentMib(child)]];
  const few = { name: 'A few busy users', count: Math.min(FEW, flags.users) };
  // The warm-up also gives the gateway time to read the customers' ids, which it does after it is ready.
  await run(bench, few, flags.time / 2);
  rows.push(await run(bench, few, flags.time / 4));
  for (const each of [
    { name: 'All users busy', count: flags.users },
    { name: 'Stored customers', count: flags.customers, customer: STORED_CUSTOMER },
    { name: 'Made-up customers', count: MAX_ITEMS, customer: 'made-up-{item}' },
  ])
    rows.push(await run(bench, each, flags.time));
  await child.stop();
  return { head: ['Load', 'Ready ms', 'Requests', 'Accounts used', 'CPU µs', 'Stores, CPU µs', 'Resident MiB'], rows };
}

function definitionOf(env: Readonly<Record<string, string>>): Definition {
  const base = readDefinition('sluice');
  const files = { 'sluice.yaml': `${base.files?.['sluice.yaml']}${ACCOUNTS}` };
  const command = base.command.toSpliced(1, 0, '--require', HOOK);
  return { ...base, command, files, env: { ...base.env, ...env }, key_route: undefined };
}

/** Sends one case's load, checks it, and returns its row. */
async function run(bench: Bench, { name, count, customer }: Case, ms: number): Promise<string[]> {
  const { target, stores, provider, pinning } = bench;
  console.error(`  ${name}`);
  const headers = { authorization: `Bearer ${customer === undefined ? STORED_KEY : withItem(STORED_KEY, 0)}` };
  const generator = wrkClosedLoop({
    fields: { user: customer, ...fieldsOf(CHAT) },
    expected: CHAT.expected,
    connections: CONNECTIONS,
    seconds: ms / 1000,
    waitForAll: true,
    cycle: { count, first: 0 },
  });
  const before = await ledgerSize(target);
  const [own, ofStores] = [new ProcessTree(target.child.process.pid), new ProcessTree(stores?.child.process.pid)];
  for (const tree of [own, ofStores]) tree.sample();
  // A PostgreSQL process that exits takes its CPU time with it, so the stores are sampled throughout.
  const timer = setInterval(() => ofStores.sample(), 1000);
  const { load } = await measure(generator, { ...target, headers }, provider, pinning);
  await sleep(Math.min(BACKGROUND_WORK_MS, ms));
  const stored = (await ledgerSize(target)) - before;
  clearInterval(timer);
  for (const tree of [own, ofStores]) tree.sample();

  const { succeeded, failed } = load;
  if (failed > 0 || succeeded === 0 || stored !== succeeded)
    throw new Error(`${name}: ${succeeded} succeeded, ${failed} failed, and the ledger gained ${stored}.`);
  const used = Math.min(count, succeeded);
  if (!(await isCharged(target, customer, used - 1))) throw new Error(`${name}: the last account has no spend.`);
  const micros = (sample: Sample | undefined): string => number(sample && (1000 * sample.cpuMs) / succeeded);
  const cpu = [own, ofStores].map(({ samples }) => micros(samples.at(-1)));
  return [name, '', number(succeeded), number(used), ...cpu, residentMib(target.child)];
}

async function isCharged(target: Target, customer: string | undefined, item: number): Promise<boolean> {
  type View = { budget: { spent_usd: number } | null };
  const view =
    customer === undefined
      ? (await admin<{ data: View[] }>(target, `users?email=user-${item}@example.com`)).data[0]
      : await admin<View>(target, `customers/${withItem(customer, item)}?team=${TEAM}&effective=true`);
  return (view?.budget?.spent_usd ?? 0) > 0;
}

function residentMib({ process }: Child): string {
  const tree = new ProcessTree(process.pid);
  tree.sample();
  const [sample] = tree.samples;
  return number(sample && sample.rssBytes / 2 ** 20);
}
