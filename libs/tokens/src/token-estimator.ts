import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { GatewayError, type ByteList } from '@sluice/core';

export interface Estimate {
  readonly tokens: Promise<number>;
  /** Makes `tokens` reject, and takes the job out of the queue. */
  abort(error: GatewayError): void;
}

interface Job {
  readonly body: ByteList;
  readonly resolve: (tokens: number) => void;
  readonly reject: (error: GatewayError) => void;
}

/** The worker is stopped after this long without work, since the tokenizer's tables take tens of megabytes. */
const IDLE_MS = 60_000;

/**
 * Estimates the tokens in Messages requests, one at a time, on a worker thread. Each queued job belongs to an open
 * request.
 */
@Injectable()
export class TokenEstimator implements OnApplicationShutdown {
  /** The queued jobs by tenant, in the order in which the tenants will be served. */
  private readonly waiting = new Map<string, Set<Job>>();
  private running: Job | undefined = undefined;
  private worker: Worker | undefined = undefined;
  private idleTimer: NodeJS.Timeout | undefined = undefined;

  estimate(tenant: string, body: ByteList): Estimate {
    let job!: Job;
    const tokens = new Promise<number>((resolve, reject) => (job = { body, resolve, reject }));
    const jobs = (this.waiting.get(tenant) ?? new Set<Job>()).add(job);
    this.waiting.set(tenant, jobs);
    this.runNext();
    return {
      tokens,
      abort: (error) => {
        if (jobs.delete(job) && jobs.size === 0) this.waiting.delete(tenant);
        job.reject(error);
      },
    };
  }

  onApplicationShutdown(): void {
    this.stopWorker();
  }

  private runNext(): void {
    if (this.running !== undefined) return;
    clearTimeout(this.idleTimer);
    const job = this.takeNext();
    if (job === undefined) return void (this.idleTimer = setTimeout(() => this.stopWorker(), IDLE_MS).unref());
    this.running = job;
    // Copy exactly these bytes, because their buffer is transferred to the worker.
    const bytes = job.body.read((all) => new Uint8Array(all));
    (this.worker ??= this.startWorker()).postMessage(bytes, [bytes.buffer]);
  }

  /** Tenants take turns, so that one with many counts waiting does not hold up another's. */
  private takeNext(): Job | undefined {
    const [first] = this.waiting;
    if (first === undefined) return undefined;
    const [tenant, jobs] = first;
    const [job] = jobs;
    jobs.delete(job as Job);
    this.waiting.delete(tenant);
    if (jobs.size > 0) this.waiting.set(tenant, jobs);
    return job;
  }

  private startWorker(): Worker {
    const finish = (settle: (job: Job) => void): void => {
      if (this.running !== undefined) settle(this.running);
      this.running = undefined;
      this.runNext();
    };
    const worker = new Worker(join(__dirname, 'token-worker.js'), { resourceLimits: { maxOldGenerationSizeMb: 512 } })
      .on('message', (tokens: number) => finish((job) => job.resolve(tokens)))
      .on('error', (error) => {
        this.worker = undefined;
        finish((job) => job.reject(GatewayError.from(error)));
      });
    worker.unref();
    return worker;
  }

  private stopWorker(): void {
    void this.worker?.terminate();
    this.worker = undefined;
  }
}
