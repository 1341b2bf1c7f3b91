import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startSharedStores, type SharedStores } from '../accounts/shared-stores';
import { scratchFolder, type Child } from '../children';
import { KEY_POLICY } from '../policies';
import { peakMib } from '../process-tree';
import { KEY, startTarget } from '../target';
import { send, type HttpResult } from './call';
import { exactly, type Check } from './check';
import type { SoakFlags } from './flags';
import { workersOf, type GatewayProcess } from './gateway-process';
import type { HeapStats } from './hook';
import { HOOK, memoryLimitEnv } from './memory-limit';

const GAUGES = ['sluice_requests_in_flight', 'sluice_open_streams', 'sluice_buffered_bytes'];
/** New connections go to the workers in turn, so this many requests for each worker reach all of them. */
const REQUESTS_TO_REACH_A_WORKER = 4;

/** The built gateway in production mode, observed from outside and through `hook.ts`. */
export class Gateway {
  private constructor(
    readonly origin: string,
    readonly child: Child,
    private readonly folder: string,
    private readonly workers: number,
    private readonly stores: SharedStores | undefined,
  ) {}

  /**
   * `memoryLimit` is in bytes for each worker. The gateway starts as the image would under that limit, but nothing
   * enforces it.
   */
  static async start(flags: SoakFlags, config: object, memoryLimit?: number): Promise<Gateway> {
    const { preload, workers } = flags;
    const stores = flags.sharedStores ? await startSharedStores(undefined) : undefined;
    const folder = scratchFolder();
    const file = join(folder, 'sluice.json');
    writeFileSync(file, JSON.stringify(config));
    const modules = [HOOK, ...(preload === undefined ? [] : [preload])];
    const capped = memoryLimit !== undefined && memoryLimitEnv(memoryLimit, workers);
    const { baseUrl, child } = await startTarget(
      {
        name: 'sluice',
        title: 'Sluice',
        command: [
          ...['{node}', '--expose-gc', ...modules.flatMap((module) => ['--require', module])],
          ...['{root}/dist/apps/gateway/src/main.js', 'serve', '--config', file, '--port', '{port}'],
        ],
        env: {
          NODE_ENV: 'production',
          SLUICE_MASTER_KEY: KEY,
          SLUICE_WORKERS: `${workers}`,
          SOAK_READING_FOLDER: folder,
          ...stores?.env,
          ...capped,
        },
        ready: '/health/ready',
      },
      { upstream: { baseUrl: 'http://unused', key: '', model: '' }, cores: undefined },
    );
    return new Gateway(new URL(baseUrl).origin, child, folder, workers, stores);
  }

  async stop(): Promise<void> {
    await this.child.stop();
    await this.stores?.stop();
  }

  get processes(): GatewayProcess[] {
    const pid = this.child.process.pid as number;
    if (this.workers === 1) return [{ pid, label: '' }];
    return [
      { pid, label: ', primary', isPrimary: true },
      ...workersOf(pid).map((pid, i) => ({ pid, label: `, worker ${i + 1}` })),
    ];
  }

  get storePorts(): number[] {
    return Object.values(this.stores?.env ?? {}).map((url) => Number(new URL(url).port));
  }

  /** Kills a worker with SIGKILL, and resolves once the primary has started another process. */
  async killOldestWorker(): Promise<void> {
    const workers = (): number[] => workersOf(this.child.process.pid as number);
    const [oldest] = workers();
    if (oldest === undefined) throw new Error('The gateway has no worker.');
    process.kill(oldest, 'SIGKILL');
    await this.waitUntil('replace its worker', () => workers().length === this.workers && !workers().includes(oldest));
  }

  /** With several workers, checks that none has died. A replacement would hide the failure, and reset its figures. */
  async checkNoRestarts(): Promise<Check[]> {
    return this.workers === 1
      ? []
      : [exactly('Workers replaced', await this.metric('sluice_worker_restarts_total'), 0)];
  }

  /**
   * Creates a key with every limit set. The limits are high enough that only leaked concurrency slots could reach one.
   */
  async issueKey(name: string, concurrent: number): Promise<string> {
    const policy = {
      ...KEY_POLICY,
      name,
      tools: ['*'],
      max_concurrent: concurrent,
      budget: { usd: 1e6, period: 'month' },
    };
    return (await this.admin<{ key: string }>('/admin/v1/keys', policy)).key;
  }

  async admin<T>(path: string, body?: object): Promise<T> {
    const { status, text, failure } = await this.request(path, body);
    if (status === 200 || status === 201) return JSON.parse(text) as T;
    throw new Error(`${path} gave ${failure ?? status}. ${text.slice(0, 200)}`);
  }

  /** Returns the sum of all the series of the named metrics. */
  async metric(...names: string[]): Promise<number> {
    const lines = (await this.request('/metrics')).text.split('\n');
    const series = lines.filter((line) => names.includes(line.split(/[{ ]/, 1)[0] as string));
    if (series.length < names.length) throw new Error(`/metrics lacks one of ${names.join(', ')}.`);
    return series.reduce((sum, line) => sum + Number(line.slice(line.lastIndexOf(' '))), 0);
  }

  async seriesCount(): Promise<number> {
    return (await this.request('/metrics')).text.match(/^\w/gm)?.length ?? 0;
  }

  /**
   * Waits up to 20 s for the gateway to hold no request, stream or buffered byte, and to flush its journal. Returns the
   * sum of what it still holds.
   */
  async waitForRelease(): Promise<number> {
    for (let tries = 200; ; tries--) {
      const held = await this.metric(...GAUGES);
      if (tries === 0 || held + (await this.metric('sluice_ledger_backlog_bytes')) === 0) return held;
      await sleep(100);
    }
  }

  /** Reloads the gateway with `config`, and resolves once every worker lists `newModel`. */
  async reload(config: object, newModel: string): Promise<void> {
    const file = join(this.folder, 'sluice.json');
    writeFileSync(`${file}.part`, JSON.stringify(config));
    renameSync(`${file}.part`, file);
    this.child.process.kill('SIGHUP');
    const length = this.workers === 1 ? 1 : REQUESTS_TO_REACH_A_WORKER * this.workers;
    await this.waitUntil('reload', async () => {
      const lists = await Promise.all(Array.from({ length }, () => this.request('/v1/models')));
      return lists.every(({ text }) => text.includes(`"${newModel}"`));
    });
  }

  /** Forces a garbage collection in one of the gateway's processes, and returns its heap statistics. */
  async readHeap(pid: number): Promise<HeapStats> {
    const file = join(this.folder, `heap-${pid}.json`);
    rmSync(file, { force: true });
    process.kill(pid, 'SIGUSR2');
    await this.waitUntil('report its heap', () => existsSync(file));
    return JSON.parse(readFileSync(file, 'utf8')) as HeapStats;
  }

  /** The peak RSS of each process, so far. It is infinite for a process that has died. */
  get peaksMib(): number[] {
    return this.processes.map(({ pid }) => peakMib(pid));
  }

  private request(path: string, body?: object): Promise<HttpResult> {
    const bytes = body && Buffer.from(JSON.stringify(body));
    return send({ origin: this.origin, path, key: KEY, body: bytes, agent: false, keep: Infinity });
  }

  private async waitUntil(what: string, isDone: () => boolean | Promise<boolean>): Promise<void> {
    for (const deadline = performance.now() + 60_000; !(await isDone()); await sleep(20))
      if (!this.child.alive || performance.now() > deadline) throw new Error(`The gateway did not ${what}.`);
  }
}
