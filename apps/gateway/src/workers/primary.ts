import { setTimeout as sleep } from 'node:timers/promises';
import { onStopSignal } from '../stop-signals';
import type { WorkerLaunch } from './messages';
import { Supervisor } from './supervisor';
import { forkWorker } from './worker-process';

/** The time allowed for the last log lines, which is instant unless their reader has stalled. */
const OUTPUT_TIMEOUT_MS = 1000;

/**
 * Runs the primary process, which hands connections to the workers and supervises them. It serves no request, so it
 * imports only types from the libraries.
 */
export async function runPrimary({ flags, version, workers }: Omit<WorkerLaunch, 'shared'>): Promise<void> {
  const outputs = new Set<Promise<unknown>>();
  // A closed standard output must not stop the gateway. Each worker's copy adds listeners of its own.
  process.stdout.setMaxListeners(0).on('error', () => undefined);
  const supervisor = new Supervisor({
    count: workers.count,
    fork(number, shared) {
      const worker = forkWorker({ flags, version, workers: { ...workers, number }, shared });
      outputs.add(worker.output);
      void worker.output.then(() => outputs.delete(worker.output));
      return worker;
    },
    logError,
  });
  onStopSignal(() => supervisor.stop());
  process.on('SIGHUP', () => supervisor.reload());
  const code = await supervisor.ended.finally(() => {
    const written = Promise.all(outputs).then(() => new Promise((resolve) => process.stdout.write('', resolve)));
    return Promise.race([written, sleep(OUTPUT_TIMEOUT_MS)]);
  });
  process.exit(code);
}

/** Writes a line in the same form as the workers' logger. */
function logError(msg: string, isPretty: boolean): void {
  const time = new Date();
  const line = isPretty
    ? `${time.toTimeString().slice(0, 8)} error ${msg.replaceAll('\n', '\n         ')}`
    : JSON.stringify({ time, level: 'error', msg, context: 'workers' });
  process.stdout.write(`${line}\n`);
}
