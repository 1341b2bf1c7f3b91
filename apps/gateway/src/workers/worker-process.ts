import cluster, { type Worker } from 'node:cluster';
import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getHeapStatistics } from 'node:v8';
import { heapFlags } from './heap-limit';
import type { ToPrimary, ToWorker, WorkerLaunch } from './messages';
import { copyWholeLines } from './whole-lines';

/**
 * The time allowed for a dead worker's last messages. Node never emits `disconnect` for a worker that died while it was
 * being handed a connection.
 */
const LAST_MESSAGES_MS = 100;

export interface WorkerEvents {
  message: [message: ToPrimary];
  listening: [port: number];
  /** Emitted once, after the last message. `how` completes "The worker ...", and is absent for an exit code of 0. */
  exit: [how: string | undefined];
}

/** A worker as the primary sees it. */
export interface WorkerProcess extends Pick<EventEmitter<WorkerEvents>, 'on'> {
  /** Resolves when all of the worker's output has been passed on. */
  readonly output: Promise<unknown>;
  /** Does nothing if the worker has exited. */
  send(message: ToWorker): void;
  kill(): void;
}

export function forkWorker(launch: WorkerLaunch): WorkerProcess {
  const options = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
  const heap = heapFlags(
    launch.workers.count,
    options,
    process.constrainedMemory(),
    getHeapStatistics().heap_size_limit,
  );
  cluster.setupPrimary({
    exec: join(__dirname, 'worker-main.js'),
    args: [JSON.stringify(launch)],
    execArgv: [...process.execArgv, ...heap],
    // JSON has no NaN or Infinity, which metrics can hold.
    serialization: 'advanced',
    // A terminal keeps each write whole, and a worker must see the terminal to choose its log format.
    stdio: ['ignore', process.stdout.isTTY ? 'inherit' : 'pipe', 'inherit', 'ipc'],
  });
  return new ClusterWorker(cluster.fork());
}

class ClusterWorker extends EventEmitter<WorkerEvents> implements WorkerProcess {
  readonly output: Promise<unknown>;

  constructor(private readonly worker: Worker) {
    super();
    const { stdout } = worker.process;
    this.output = stdout ? copyWholeLines(stdout, process.stdout) : Promise.resolve();
    worker.on('message', (message: ToPrimary) => this.emit('message', message));
    worker.on('listening', ({ port }) => this.emit('listening', port));
    const disconnected = new Promise((resolve) => worker.once('disconnect', resolve));
    worker.once('exit', (code: number | null, signal: string | null) => {
      const how = signal ? `was killed by ${signal}` : code === 0 ? undefined : `exited with code ${code}`;
      void Promise.race([disconnected, sleep(LAST_MESSAGES_MS)]).then(() => this.emit('exit', how));
    });
    worker.on('error', (error) => {
      // Any other error is a failed write to a worker that is exiting.
      if (worker.process.pid === undefined) this.emit('exit', `could not be started (${error.message})`);
    });
  }

  send(message: ToWorker): void {
    if (this.worker.isConnected()) this.worker.send(message);
  }

  kill(): void {
    this.worker.process.kill('SIGKILL');
  }
}
