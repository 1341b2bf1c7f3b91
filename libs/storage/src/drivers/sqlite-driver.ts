import { once } from 'node:events';
import { extname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { GRACE_MS, withDeadline } from '../deadline';
import { DriverError, type Connection, type Driver, type Fault, type Insert, type Lane, type Result } from './driver';
import { Permits } from '../permits';
import type { SqlValue } from '../sql';
import { toBatches } from './sqlite-inserts';
import type { WorkerResponse, WorkerRequest, Setup } from './sqlite-worker';

/** The thread for reports uses memory, so it is stopped when it has been idle this long. */
const IDLE_MS = 60_000;
/** Starting a thread is not counted against the deadline of its first statement. */
const THREAD_START_MS = 5000;

/** SQLite's calls block, so each connection lives on a thread of its own. */
export class SqliteDriver implements Driver {
  readonly kind = 'sqlite';
  readonly schema = undefined;
  private readonly lanes: Readonly<Record<Lane, Thread>>;

  constructor(file: string, timeoutMs: number) {
    const setup = { file, busyTimeoutMs: timeoutMs };
    this.lanes = { main: new Thread(setup, 'main'), reports: new Thread(setup, 'reports') };
  }

  connect(lane: Lane, timeoutMs: number): Promise<Connection> {
    return this.lanes[lane].acquire(timeoutMs);
  }

  async close(): Promise<void> {
    await this.lanes.reports.close();
    await this.lanes.main.close();
  }
}

class Thread implements Connection {
  private worker: Worker | undefined = undefined;
  private readonly permit = new Permits(1);
  private isHeld = false;
  private idleTimer: NodeJS.Timeout | undefined = undefined;
  private settle: ((response: WorkerResponse) => void) | undefined = undefined;
  /** A statement that has passed its deadline. Nothing can interrupt it, so the thread is not free until it ends. */
  private overdue: Promise<unknown> | undefined = undefined;

  constructor(
    private readonly setup: Setup,
    private readonly lane: Lane,
  ) {}

  async acquire(timeoutMs: number): Promise<Connection> {
    await this.permit.acquire(timeoutMs);
    this.isHeld = true;
    clearTimeout(this.idleTimer);
    return this;
  }

  async begin(timeoutMs: number): Promise<void> {
    await this.query(this.lane === 'main' ? 'begin immediate' : 'begin', [], timeoutMs);
  }

  query(text: string, values: readonly SqlValue[], timeoutMs: number): Promise<Result> {
    return this.sendWithin(timeoutMs, { text, values });
  }

  insertAll(inserts: readonly Insert[], timeoutMs: number): Promise<unknown> {
    return this.sendWithin(timeoutMs, { batches: inserts.flatMap(toBatches) });
  }

  release(): void {
    if (this.overdue !== undefined) return void this.recover(this.overdue);
    this.isHeld = false;
    if (this.lane === 'reports') this.idleTimer = setTimeout(() => void this.close(), IDLE_MS).unref();
    this.permit.release();
  }

  /** Stops the thread. A thread that is still in use is left to end with the process. */
  async close(): Promise<void> {
    const { worker } = this;
    if (worker === undefined || this.isHeld) return;
    this.worker = undefined;
    worker.postMessage('close');
    await once(worker, 'exit').catch(() => undefined);
  }

  /** Undoes the transaction that an overdue statement belonged to, if there was one. */
  private async recover(overdue: Promise<unknown>): Promise<void> {
    await overdue;
    await this.send({ text: 'rollback', values: [] });
    this.overdue = undefined;
    this.release();
  }

  private async sendWithin(timeoutMs: number, request: WorkerRequest): Promise<Result> {
    if (this.overdue !== undefined) throw new DriverError('outage', 'the connection was given up');
    const graceMs = this.worker === undefined ? THREAD_START_MS : GRACE_MS;
    const pending = this.send(request);
    const response = await withDeadline(pending, timeoutMs, graceMs).catch((error: unknown) => {
      this.overdue = pending;
      throw error;
    });
    if ('error' in response) throw new DriverError(faultOf(response.code), response.error);
    return response;
  }

  private send(request: WorkerRequest): Promise<WorkerResponse> {
    (this.worker ??= this.start()).postMessage(request);
    return new Promise((resolve) => (this.settle = resolve));
  }

  private start(): Worker {
    // Under Jest this file is TypeScript, and the thread needs the build.
    const folder =
      extname(__filename) === '.ts' ? __dirname.replace(/libs.storage.src.drivers$/, 'dist/$&') : __dirname;
    const worker = new Worker(join(folder, 'sqlite-worker.js'), {
      workerData: this.setup,
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    });
    worker.on('message', (response: WorkerResponse) => this.settle?.(response));
    worker.on('error', (error: Error) => {
      if (this.worker !== worker) return;
      this.worker = undefined;
      this.settle?.({ error: error.message, code: undefined });
    });
    return worker;
  }
}

function faultOf(code = ''): Fault {
  if (/^SQLITE_(?:CONSTRAINT|MISMATCH|TOOBIG)/.test(code)) return 'data';
  return /^SQLITE_(?:ERROR|RANGE|MISUSE)/.test(code) ? 'statement' : 'setup';
}
