import { existsSync, readFileSync, readdirSync, readlinkSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratchFolder, type Child } from '../children';
import { fieldOf, readSystemFile } from '../process-tree';
import { KEY, startTarget } from '../target';
import { send, type HttpResult } from './call';
import type { HeapStats } from './hook';
import { HOOK, memoryLimitEnv } from './memory-limit';

export interface GatewayOptions {
  readonly config: object;
  /** A module to preload into the gateway. */
  readonly preload: string | undefined;
  /** A memory limit in bytes. The gateway starts as the image would under this limit, but nothing enforces it. */
  readonly memoryLimit?: number;
}

const GAUGES = ['sluice_requests_in_flight', 'sluice_open_streams', 'sluice_buffered_bytes'];

/** The built gateway in production mode, observed from outside and through `hook.ts`. */
export class Gateway {
  private constructor(
    readonly origin: string,
    readonly child: Child,
    private readonly folder: string,
  ) {}

  static async start({ config, preload, memoryLimit }: GatewayOptions): Promise<Gateway> {
    const folder = scratchFolder();
    const file = join(folder, 'sluice.json');
    writeFileSync(file, JSON.stringify(config));
    const modules = [HOOK, ...(preload === undefined ? [] : [preload])];
    const capped = memoryLimit !== undefined && memoryLimitEnv(memoryLimit);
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
          SOAK_READING_FILE: join(folder, 'heap-stats.json'),
          ...capped,
        },
        ready: '/health/ready',
      },
      { upstream: { baseUrl: 'http://unused', key: '', model: '' }, cores: undefined },
    );
    return new Gateway(new URL(baseUrl).origin, child, folder);
  }

  /**
   * Creates a key with every limit set. The limits are high enough that only leaked concurrency slots could reach one.
   */
  async issueKey(name: string, concurrent: number): Promise<string> {
    const limits = { rpm: 1e7, tpm: 1e11, max_concurrent: concurrent, budget: { usd: 1e6, period: 'month' } };
    return (await this.admin<{ key: string }>('/admin/v1/keys', { name, ...limits })).key;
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

  /** Reloads the gateway with `config`, and resolves once the gateway lists `newModel`. */
  async reload(config: object, newModel: string): Promise<void> {
    const file = join(this.folder, 'sluice.json');
    writeFileSync(`${file}.part`, JSON.stringify(config));
    renameSync(`${file}.part`, file);
    this.child.process.kill('SIGHUP');
    await this.waitUntil('reload', async () => (await this.request('/v1/models')).text.includes(`"${newModel}"`));
  }

  /** Forces a garbage collection in the gateway, and returns its heap statistics. */
  async readHeap(): Promise<HeapStats> {
    const file = join(this.folder, 'heap-stats.json');
    rmSync(file, { force: true });
    this.child.process.kill('SIGUSR2');
    await this.waitUntil('report its heap', () => existsSync(file));
    return JSON.parse(readFileSync(file, 'utf8')) as HeapStats;
  }

  /** Returns the target of each of the gateway's open file descriptors. */
  descriptors(): string[] {
    const folder = `/proc/${this.child.process.pid}/fd`;
    return readdirSync(folder).flatMap((name) => {
      try {
        return readlinkSync(join(folder, name));
      } catch {
        return [];
      }
    });
  }

  /** The peak RSS, from the kernel's high-water mark so that no spike is missed. Infinite if the process has died. */
  get peakMib(): number {
    return (fieldOf(readSystemFile(`/proc/${this.child.process.pid}/status`), 'VmHWM') ?? Infinity) / 1024;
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
