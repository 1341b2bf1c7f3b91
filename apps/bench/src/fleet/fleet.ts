import { stringify } from 'yaml';
import { startSharedStores, type SharedStores } from '../accounts/shared-stores';
import { storeTeamKeys } from '../accounts/stored-accounts.repository';
import { admin, adminText, flushJournal, ledgerSize } from '../admin';
import { scratchFolder, type Child } from '../children';
import { readDefinition, type Definition } from '../definition';
import { LIMIT_PROBES } from '../features/probes';
import { STORED_KEY, withItem } from '../features/stored-keys.repository';
import { CHAT, fieldsOf } from '../features/workloads';
import { wrkClosedLoop } from '../load';
import { GROUP_POLICY, teamName } from '../policies';
import { peakMib } from '../process-tree';
import type { Provider } from '../provider';
import type { Setting } from '../results';
import { startTarget, type Target } from '../target';
import { meterCpu, type Cost } from './cpu-meter';
import { readStores } from './store-monitor.repository';

export interface FleetOptions {
  /** True for a new PostgreSQL and a new Valkey. Otherwise the one replica runs on SQLite. */
  readonly shared: boolean;
  readonly replicas: number;
  readonly keys: number;
  readonly teams: number;
  readonly organizationBudget?: boolean;
  /** The replicas call the provider over TLS if it offers that. */
  readonly provider: Provider;
  readonly pinning: Setting['pinning'];
}

export interface FleetLoad {
  /** The number of connections to each replica. */
  readonly connections: number;
  readonly seconds: number;
  /** The number of requests to each replica after which the load ends early. */
  readonly requests?: number;
}

type Replica = Target & { child: Child };

/**
 * Replicas of the `sluice` target at its default settings, with stored keys in teams. Every key and every team has
 * limits and a budget. The replicas share the target's core, and the stores run beside the load generator.
 */
export class Fleet {
  /** The number of requests that loads have sent so far. */
  private sent = 0;

  private constructor(
    private readonly options: FleetOptions,
    private readonly replicas: Replica[],
    readonly stores: SharedStores | undefined,
    private readonly probeRows: number,
  ) {}

  static async start(options: FleetOptions): Promise<Fleet> {
    const { provider, pinning } = options;
    const stores = options.shared ? await startSharedStores(pinning?.load) : undefined;
    const start = (data: string): Promise<Replica> =>
      startTarget(definitionOf(options, { SLUICE_DATA_DIR: data, ...stores?.env }), {
        upstream: provider.upstream,
        cores: pinning?.target,
      });
    const data = scratchFolder();
    // The first start creates the tables and the teams.
    await shutDown(await start(data));
    await storeTeamKeys(data, stores?.env.DATABASE_URL, options);
    const first = await start(data);
    const replicas = [first];
    while (replicas.length < options.replicas) replicas.push(await start(scratchFolder()));
    const headers = { authorization: `Bearer ${withItem(STORED_KEY, 0)}` };
    for (const probe of LIMIT_PROBES) await probe({ ...first, headers }, CHAT);
    return new Fleet(options, replicas, stores, await ledgerSize(first));
  }

  /** The highest resident size that any replica has had. */
  get peakMib(): number {
    return Math.max(...this.replicas.map(({ child }) => peakMib(child.process.pid)));
  }

  /** Sends small chats to every replica, each of which cycles through all the keys. Rejects at a wrong response. */
  async load({ connections, seconds, requests }: FleetLoad): Promise<{ requests: number; perSecond: number }> {
    const { keys, provider, pinning } = this.options;
    const completedBefore = await provider.completed();
    const results = await Promise.all(
      this.replicas.map((replica, i) => {
        const cycle = { count: keys, first: this.sent + Math.floor((i * keys) / this.replicas.length), most: requests };
        const options = { fields: fieldsOf(CHAT), expected: CHAT.expected, connections, seconds, cycle };
        const target = { ...replica, headers: { authorization: `Bearer ${STORED_KEY}` } };
        return wrkClosedLoop({ ...options, waitForAll: true })(target, pinning?.load).result;
      }),
    );
    const succeeded = results.reduce((sum, result) => sum + result.succeeded, 0);
    const failed = results.reduce((sum, result) => sum + result.failed, 0);
    const completed = (await provider.completed()) - completedBefore;
    if (failed > 0 || succeeded === 0 || completed !== succeeded)
      throw new Error(`${succeeded} requests succeeded, ${failed} failed, and the provider completed ${completed}.`);
    this.sent += succeeded;
    await Promise.all(this.replicas.map(flushJournal));
    return { requests: succeeded, perSecond: succeeded / Math.max(...results.map((result) => result.seconds)) };
  }

  async meterCpu(): Promise<(requests: number) => Cost> {
    const reading = this.stores && (await readStores(this.stores));
    const gateways = this.replicas.map(({ child }) => child.process.pid);
    return meterCpu({ gateways, postgres: reading?.postgresPid, valkey: reading?.valkeyPid });
  }

  async shrinkTo(count: number): Promise<void> {
    await Promise.all(this.replicas.splice(count).map(shutDown));
  }

  /** Rejects unless the ledger has every request once, has every key, and has charged the budgets above the keys. */
  async checkLedger(): Promise<void> {
    const replica = this.replicas[0] as Replica;
    const rows = (await ledgerSize(replica)) - this.probeRows;
    if (rows !== this.sent) throw new Error(`The ledger has ${rows} requests, not ${this.sent}.`);
    const keys = (await adminText(replica, 'usage?group_by=key&format=csv')).trim().split('\n').length - 1;
    if (keys !== this.options.keys) throw new Error(`The ledger has ${keys} keys, not ${this.options.keys}.`);
    for (const account of [`teams/${teamName(0)}`, ...(this.options.organizationBudget ? ['organization'] : [])]) {
      const { budget } = await admin<{ budget: { spent_usd: number } | null }>(replica, account);
      if (!budget?.spent_usd) throw new Error(`The budget of ${account} has no spend.`);
    }
  }

  async stop(): Promise<void> {
    await Promise.all(this.replicas.map(({ child }) => child.stop()));
    await this.stores?.stop();
  }
}

function definitionOf(options: FleetOptions, env: Record<string, string>): Definition {
  const { teams, organizationBudget, provider } = options;
  const base = readDefinition('sluice');
  const accounts = {
    ...(organizationBudget && { organization: { budget: GROUP_POLICY.budget } }),
    teams: Object.fromEntries(Array.from({ length: teams }, (_, i) => [teamName(i), GROUP_POLICY])),
  };
  const files = { 'sluice.yaml': base.files?.['sluice.yaml'] + stringify(accounts, { aliasDuplicateObjects: false }) };
  return {
    ...base,
    files,
    env: { ...base.env, ...env },
    key_route: undefined,
    provider_tls: `${provider.upstream.tls !== undefined}`,
  };
}

/** Stops a replica as a rollout would, so that the others have nothing of it to clean up. */
async function shutDown({ child }: Replica): Promise<void> {
  child.process.kill('SIGTERM');
  await child.exited;
}
