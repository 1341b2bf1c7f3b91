import type { MetricFamily } from '@sluice/metrics';
import type { ToPrimary, ToWorker } from './messages';
import type { SharedSettings } from './shared-settings';
import type { WorkerProcess } from './worker-process';
import { StartError } from './worker-count';
import { WorkerMetrics } from './worker-metrics';

/** The delay before a worker is replaced doubles from the first value to the second while it keeps dying. */
const MIN_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 30_000;
/** A worker that has served for this long is replaced after the shortest delay again. */
const STABLE_MS = 30_000;
/** A worker whose event loop stops for this many seconds is killed. A probe cannot find it, since others respond. */
const MAX_SILENT_SECONDS = 30;
/** A signal to the whole process group reaches the primary within this time of reaching a worker. */
const GROUP_SIGNAL_MS = 250;

export interface SupervisorOptions {
  readonly count: number;
  fork(number: number, shared: SharedSettings | undefined): WorkerProcess;
  logError(message: string, isPretty: boolean): void;
}

/** One of the numbered places for a worker. Each process in it takes over the journal of the one before. */
interface Slot {
  readonly number: number;
  worker: Running | undefined;
  backoffMs: number;
  restart: NodeJS.Timeout | undefined;
  /** Why the last start failed, so that the same reason is not logged again. */
  lastFailure: string | undefined;
}

interface Running {
  readonly process: WorkerProcess;
  state: 'loading' | 'loaded' | 'serving' | 'retiring';
  servingSince: number | undefined;
  silentSeconds: number;
  missedReload: boolean;
  failure: StartError | undefined;
}

/** Starts the workers, replaces those that die, and stops them all together. */
export class Supervisor {
  /** Resolves with the exit code when every worker has exited, or rejects if the gateway could not start. */
  readonly ended: Promise<number>;
  private end!: () => void;
  private readonly slots: readonly Slot[];
  private readonly metrics = new WorkerMetrics();
  private hasStarted = false;
  private isStopping = false;
  private isHurried = false;
  private exitCode = 0;
  private startError: StartError | undefined = undefined;
  private restarts = 0;
  private prettyLog = false;
  private shared: SharedSettings | undefined = undefined;
  private boundPort: number | undefined = undefined;
  /** The port that a worker must ask for to get `boundPort`, if the configured port of 0 would give it another. */
  private portToAsk: number | undefined = undefined;

  constructor(private readonly options: SupervisorOptions) {
    const watchdog = setInterval(() => this.killSilentWorkers(), 1000);
    this.ended = new Promise((resolve, reject) => {
      this.end = (): void => {
        clearInterval(watchdog);
        if (this.startError === undefined) resolve(this.exitCode);
        else reject(this.startError);
      };
    });
    this.slots = Array.from({ length: options.count }, (_, i) => ({
      number: i + 1,
      worker: undefined,
      backoffMs: MIN_BACKOFF_MS,
      restart: undefined,
      lastFailure: undefined,
    }));
    // The first worker loads alone, so that a mistake in the config is found once and the database is migrated once.
    this.start(this.slots[0] as Slot);
  }

  reload(): void {
    for (const worker of this.workers) {
      if (worker.state === 'loading') worker.missedReload = true;
      else worker.process.send({ type: 'reload' });
    }
  }

  /** Drains every worker. A second call skips the waiting. */
  stop(): void {
    this.isHurried = this.isStopping;
    this.isStopping = true;
    for (const slot of this.slots) {
      // A worker that was due to be replaced left a journal, so its replacement starts now, only to store that.
      if (slot.restart !== undefined) this.start(slot);
      else if (slot.worker?.state === 'loading' && (this.isHurried || !this.hasStarted)) slot.worker.process.kill();
      else if (slot.worker !== undefined && slot.worker.state !== 'loading') this.sendStop(slot.worker);
    }
    if (this.workers.length === 0) this.end();
  }

  private get workers(): Running[] {
    return this.slots.flatMap(({ worker }) => worker ?? []);
  }

  private start(slot: Slot): void {
    clearTimeout(slot.restart);
    slot.restart = undefined;
    if (this.hasStarted) this.restarts++;
    const worker: Running = {
      process: this.options.fork(slot.number, this.shared),
      state: 'loading',
      servingSince: undefined,
      silentSeconds: 0,
      missedReload: false,
      failure: undefined,
    };
    slot.worker = worker;
    worker.process.on('message', (message) => this.receive(worker, message));
    worker.process.on('listening', (port) => this.onListening(slot, worker, port));
    worker.process.on('exit', (how) => this.onExit(slot, worker, how));
  }

  private receive(worker: Running, message: ToPrimary): void {
    worker.silentSeconds = 0;
    if (message.type === 'loaded') this.onLoaded(worker, message);
    else if (message.type === 'failed') worker.failure = new StartError(message.problems, message.warnings);
    else if (message.type === 'signalled') setTimeout(() => this.retire(worker), GROUP_SIGNAL_MS);
    else if (message.type === 'metrics') this.metrics.receive(worker.process, message.metrics);
    else if (message.type === 'scrape') void this.scrape(worker, message.id);
  }

  private onLoaded(worker: Running, { prettyLog, shared }: Extract<ToPrimary, { type: 'loaded' }>): void {
    worker.state = 'loaded';
    this.prettyLog = prettyLog;
    this.shared = shared;
    this.metrics.add(worker.process);
    if (this.isStopping) return this.sendStop(worker);
    if (worker.missedReload) worker.process.send({ type: 'reload' });
    const listen: ToWorker = { type: 'listen', port: this.portToAsk };
    if (this.hasStarted) return worker.process.send(listen);
    for (const slot of this.slots) if (slot.worker === undefined) this.start(slot);
    // The workers begin to listen together, or else the first would get every early connection.
    if (this.workers.every(({ state }) => state === 'loaded')) this.broadcast(listen);
  }

  private onListening(slot: Slot, worker: Running, port: number): void {
    worker.state = 'serving';
    worker.servingSince = Date.now();
    slot.lastFailure = undefined;
    this.boundPort = port;
    if (this.hasStarted || this.isStopping || this.workers.some(({ state }) => state !== 'serving')) return;
    this.hasStarted = true;
    this.broadcast({ type: 'started' });
  }

  private retire(worker: Running): void {
    if (this.isStopping || worker.state !== 'serving') return;
    worker.state = 'retiring';
    worker.process.send({ type: 'retire' });
    this.notePortClosed();
  }

  private onExit(slot: Slot, worker: Running, how: string | undefined): void {
    slot.worker = undefined;
    this.metrics.remove(worker.process);
    this.notePortClosed();
    if (this.isStopping) this.onExitWhileStopping(slot, worker, how);
    else if (this.hasStarted) this.replace(slot, worker, how);
    else {
      this.startError = worker.failure ?? new StartError([`worker ${slot.number} ${how ?? 'exited'} while starting`]);
      this.stop();
    }
  }

  private onExitWhileStopping(slot: Slot, { failure, servingSince }: Running, how: string | undefined): void {
    if (how !== undefined && this.hasStarted) {
      this.exitCode = 1;
      this.log(`Worker ${slot.number} ${how} during the shutdown${failure ? `:\n${failure.message}` : '.'}`);
      if (servingSince !== undefined && !this.isHurried) this.start(slot);
    }
    if (this.workers.length === 0) this.end();
  }

  private replace(slot: Slot, { failure, servingSince, state }: Running, how: string | undefined): void {
    if (servingSince !== undefined && (how === undefined || Date.now() - servingSince >= STABLE_MS))
      slot.backoffMs = MIN_BACKOFF_MS;
    if (servingSince === undefined) {
      const reason = failure?.message ?? `It ${how ?? 'exited'}.`;
      if (reason !== slot.lastFailure) this.log(`Worker ${slot.number} cannot start:\n${reason}`);
      slot.lastFailure = reason;
      if (this.slots.every(({ lastFailure }) => lastFailure !== undefined)) return this.giveUp();
    } else if (how !== undefined || state !== 'retiring') {
      this.log(`Worker ${slot.number} ${how ?? 'exited'}, and will be replaced in ${slot.backoffMs} ms.`);
    }
    slot.restart = setTimeout(() => this.start(slot), slot.backoffMs);
    slot.backoffMs = Math.min(2 * slot.backoffMs, MAX_BACKOFF_MS);
  }

  /** Exits, so that whatever runs the gateway sees the failure. */
  private giveUp(): void {
    this.log('No worker can start, so the gateway is stopping.');
    this.exitCode = 1;
    for (const slot of this.slots) {
      clearTimeout(slot.restart);
      slot.restart = undefined;
    }
    this.stop();
  }

  /** The cluster module closes the port with its last listener. */
  private notePortClosed(): void {
    if (!this.workers.some(({ state }) => state === 'serving')) this.portToAsk = this.boundPort;
  }

  /** Counts ticks and not time, so that a pause of the whole container is not held against the workers. */
  private killSilentWorkers(): void {
    for (const { number, worker } of this.slots) {
      if (worker === undefined || worker.state === 'loading' || ++worker.silentSeconds !== MAX_SILENT_SECONDS) continue;
      this.log(`Worker ${number} has not responded for ${MAX_SILENT_SECONDS} s, and is being killed.`);
      worker.process.kill();
    }
  }

  private async scrape(worker: Running, id: number): Promise<void> {
    const combined = await this.metrics.collect();
    const serving = this.workers.filter(({ state }) => state === 'serving').length;
    const own = [
      family('sluice_workers', 'gauge', 'The configured number of workers.', this.slots.length),
      family('sluice_workers_serving', 'gauge', 'Workers that are accepting connections.', serving),
      family('sluice_worker_restarts_total', 'counter', 'Workers that were started to replace another.', this.restarts),
    ];
    worker.process.send({ type: 'page', id, metrics: [...combined, ...own] });
  }

  private sendStop({ process }: Running): void {
    process.send({ type: 'stop' });
    if (this.isHurried) process.send({ type: 'hurry' });
  }

  private broadcast(message: ToWorker): void {
    for (const { process } of this.workers) process.send(message);
  }

  private log(message: string): void {
    this.options.logError(message, this.prettyLog);
  }
}

function family(name: string, type: MetricFamily['type'], help: string, value: number): MetricFamily {
  return { name, type, help, values: [{ labels: {}, value }] };
}
