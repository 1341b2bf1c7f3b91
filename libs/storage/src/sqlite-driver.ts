import { once } from 'node:events';
import { extname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Connection, Driver, Fault, Insert, Lane, Result } from './driver';
import type { SqlValue } from './sql';
import { toBatches } from './sqlite-inserts';
import type { Answer, Question } from './sqlite-worker';

/** The reports' thread takes memory, so it is ended when it has been idle this long. */
const IDLE_MS = 60_000;

/** SQLite's calls block, so each connection lives on a thread of its own. */
export class SqliteDriver implements Driver {
  readonly kind = 'sqlite';
  private readonly lanes: Readonly<Record<Lane, Thread>>;

  constructor(file: string) {
    this.lanes = { main: new Thread(file, undefined), reports: new Thread(file, IDLE_MS) };
  }

  connect(lane: Lane): Promise<Connection> {
    return this.lanes[lane].acquire();
  }

  begin(_timeoutMs: number, lane: Lane): string {
    return lane === 'main' ? 'begin immediate' : 'begin';
  }

  blame(error: unknown): Fault {
    const { code = '' } = error as NodeJS.ErrnoException;
    return /^SQLITE_(?:CONSTRAINT|MISMATCH|TOOBIG)/.test(code) ? 'data' : 'setup';
  }

  async close(): Promise<void> {
    await this.lanes.reports.close();
    await this.lanes.main.close();
  }
}

class Thread implements Connection {
  private worker: Worker | undefined = undefined;
  private readonly waiting: (() => void)[] = [];
  private isHeld = false;
  private idleTimer: NodeJS.Timeout | undefined = undefined;
  private settle: ((answer: Answer) => void) | undefined = undefined;

  constructor(
    private readonly file: string,
    private readonly idleMs: number | undefined,
  ) {}

  async acquire(): Promise<Connection> {
    if (this.isHeld) await new Promise<void>((resolve) => this.waiting.push(resolve));
    this.isHeld = true;
    clearTimeout(this.idleTimer);
    return this;
  }

  query(text: string, values: readonly SqlValue[]): Promise<Result> {
    return this.ask({ text, values });
  }

  insertAll(inserts: readonly Insert[]): Promise<unknown> {
    return this.ask({ batches: inserts.flatMap(toBatches) });
  }

  release(): void {
    const next = this.waiting.shift();
    if (next !== undefined) return next();
    this.isHeld = false;
    if (this.idleMs !== undefined) this.idleTimer = setTimeout(() => void this.close(), this.idleMs).unref();
  }

  /** One that is still at work is left to end with the process. */
  async close(): Promise<void> {
    const { worker } = this;
    if (worker === undefined || this.isHeld) return;
    this.worker = undefined;
    worker.postMessage('close');
    await once(worker, 'exit').catch(() => undefined);
  }

  private ask(question: Question): Promise<Result> {
    (this.worker ??= this.start()).postMessage(question);
    return new Promise((resolve, reject) => {
      this.settle = (answer) =>
        'error' in answer ? reject(Object.assign(new Error(answer.error), { code: answer.code })) : resolve(answer);
    });
  }

  private start(): Worker {
    // Under Jest this file is TypeScript, and the thread needs the build.
    const folder = extname(__filename) === '.ts' ? __dirname.replace(/libs.storage.src$/, 'dist/$&') : __dirname;
    const worker = new Worker(join(folder, 'sqlite-worker.js'), {
      workerData: { file: this.file },
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    });
    worker.on('message', (answer: Answer) => this.settle?.(answer));
    worker.on('error', (error: Error) => {
      if (this.worker !== worker) return;
      this.worker = undefined;
      this.settle?.({ error: error.message, code: undefined });
    });
    return worker;
  }
}
