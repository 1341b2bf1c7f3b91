import { setImmediate as nextTurn } from 'node:timers/promises';
import { Worker, type WorkerOptions } from 'node:worker_threads';
import type { ByteList } from './byte-list';
import { GatewayError } from './gateway-error';

/** Work on one body. */
export interface ThreadJob {
  /** The fair-queue lane. Lanes take turns, so that one with many jobs waiting does not hold up another's. */
  readonly lane: string;
  readonly body: ByteList;
  /** Plain data, which the worker gets with a copy of the body. */
  readonly input?: unknown;
  /** Called when the job's turn comes. An exception fails the job. */
  onStart?(): void;
  /** Replies to a question that the worker asks during the job. */
  onQuestion?(question: unknown): Promise<unknown>;
}

export interface PendingJob<T> {
  readonly result: Promise<T>;
  /** Makes `result` reject, and takes the job out of the queue or stops it. Does nothing once the job has ended. */
  abort(error: GatewayError): void;
}

export type MessageToWorker = { readonly bytes: Uint8Array; readonly input: unknown } | { readonly reply: unknown };
export type MessageFromWorker = { readonly result: unknown } | { readonly question: unknown };

interface Entry {
  readonly job: ThreadJob;
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: GatewayError) => void;
}

/** The number of bytes to copy between two turns of the event loop. */
const COPY_STEP = 4 * 2 ** 20;

const STOP_AFTER_BYTES = 24 * 2 ** 20;

/** Runs jobs one at a time on a worker thread, which starts with the first job and stops when it has been idle. */
export class JobThread {
  /** The queued jobs by lane, in the order in which the lanes will be served. */
  private readonly waiting = new Map<string, Set<Entry>>();
  private running: Entry | undefined = undefined;
  /** The running job, once the worker has been given it. */
  private sent: Entry | undefined = undefined;
  private worker: Worker | undefined = undefined;
  private idleTimer: NodeJS.Timeout | undefined = undefined;

  constructor(
    private readonly file: string,
    private readonly idleMs: number,
    private readonly options?: WorkerOptions,
  ) {}

  run<T>(job: ThreadJob): PendingJob<T> {
    let entry!: Entry;
    const result = new Promise<unknown>((resolve, reject) => (entry = { job, resolve, reject })) as Promise<T>;
    const lane = (this.waiting.get(job.lane) ?? new Set<Entry>()).add(entry);
    this.waiting.set(job.lane, lane);
    this.startNext();
    return {
      result,
      abort: (error) => {
        if (lane.delete(entry) && lane.size === 0) this.waiting.delete(job.lane);
        this.fail(entry, error);
      },
    };
  }

  stop(): void {
    void this.worker?.terminate();
    this.worker = undefined;
  }

  private startNext(): void {
    if (this.running !== undefined) return;
    clearTimeout(this.idleTimer);
    const entry = (this.running = this.takeNext());
    if (entry === undefined) this.idleTimer = setTimeout(() => this.stop(), this.idleMs).unref();
    else this.start(entry).catch((error: unknown) => this.fail(entry, error));
  }

  private takeNext(): Entry | undefined {
    const [first] = this.waiting;
    if (first === undefined) return undefined;
    const [name, lane] = first;
    const [entry] = lane;
    lane.delete(entry as Entry);
    this.waiting.delete(name);
    if (lane.size > 0) this.waiting.set(name, lane);
    return entry;
  }

  private async start(entry: Entry): Promise<void> {
    const { job } = entry;
    // The previous job's call gets this turn to release its memory.
    await nextTurn();
    if (this.running !== entry) return;
    job.onStart?.();
    const bytes = await copyInSteps(job.body);
    if (this.running !== entry) return;
    const message: MessageToWorker = { bytes, input: job.input };
    (this.worker ??= this.startWorker()).postMessage(message, [bytes.buffer as ArrayBuffer]);
    this.sent = entry;
  }

  private startWorker(): Worker {
    const worker: Worker = new Worker(this.file, this.options)
      .on('message', (message: MessageFromWorker) => {
        if (this.worker === worker) this.receive(worker, this.running as Entry, message);
      })
      .on('error', (error) => {
        if (this.worker !== worker) return;
        this.stop();
        if (this.running !== undefined) this.fail(this.running, error);
      });
    worker.unref();
    return worker;
  }

  private receive(worker: Worker, entry: Entry, message: MessageFromWorker): void {
    if ('question' in message) {
      return void entry.job.onQuestion?.(message.question).then(
        (reply) => worker.postMessage({ reply } satisfies MessageToWorker),
        (error: unknown) => this.fail(entry, error),
      );
    }
    // The worker would keep its copy of a large body until its next collection, beside that of the next job.
    if (entry.job.body.length >= STOP_AFTER_BYTES) this.stop();
    entry.resolve(message.result);
    this.running = this.sent = undefined;
    this.startNext();
  }

  private fail(entry: Entry, error: unknown): void {
    entry.reject(GatewayError.from(error));
    if (this.running !== entry) return;
    // Only ending the thread interrupts its job, and frees the memory that the job's call is about to release.
    if (this.sent === entry) this.stop();
    this.running = this.sent = undefined;
    this.startNext();
  }
}

/** Copies a body into memory of its own, which can then be transferred. */
async function copyInSteps({ pieces, length }: ByteList): Promise<Buffer> {
  const copy = Buffer.allocUnsafeSlow(length);
  let [at, yieldedAt] = [0, 0];
  for (const piece of [...pieces]) {
    for (let from = 0; from < piece.length; from += COPY_STEP) {
      at += piece.copy(copy, at, from, Math.min(from + COPY_STEP, piece.length));
      if (at - yieldedAt < COPY_STEP) continue;
      yieldedAt = at;
      await nextTurn();
    }
  }
  return copy;
}
