import { EventEmitter } from 'node:events';
import type { ToWorker } from './messages';
import { Supervisor } from './supervisor';
import type { WorkerEvents, WorkerProcess } from './worker-process';

/** Real processes are tested in `test/services/workers.spec.ts`. These cases need a clock that can be advanced. */
class ScriptedWorker extends EventEmitter<WorkerEvents> implements WorkerProcess {
  readonly output = Promise.resolve();
  readonly received: ToWorker['type'][] = [];

  constructor(readonly number: number) {
    super();
  }

  send({ type }: ToWorker) {
    this.received.push(type);
  }

  kill() {
    void Promise.resolve().then(() => this.emit('exit', 'was killed by SIGKILL'));
  }

  load() {
    this.emit('message', { type: 'loaded', prettyLog: false, shared: {} });
  }

  serve() {
    this.load();
    this.emit('listening', 4000);
  }

  fail(problem: string) {
    this.emit('message', { type: 'failed', problems: [problem], warnings: [] });
    this.emit('exit', 'exited with code 1');
  }
}

let workers: ScriptedWorker[];
let log: string[];
let supervisor: Supervisor;

beforeEach(() => {
  jest.useFakeTimers();
  [workers, log] = [[], []];
  supervisor = new Supervisor({
    count: 2,
    fork: (number) => workers[workers.push(new ScriptedWorker(number)) - 1]!,
    logError: (message) => log.push(message),
  });
});

afterEach(() => jest.useRealTimers());

function startBoth() {
  for (const i of [0, 1]) workers[i]!.load();
  for (const worker of workers) worker.emit('listening', 4000);
}

/** Advances the clock while the first worker stays responsive. */
async function pass(ms: number) {
  for (let left = ms; left > 0; left -= 250) {
    workers[0]!.emit('message', { type: 'alive' });
    await jest.advanceTimersByTimeAsync(250);
  }
}

test('no worker listens until all have loaded, and one that fails to start stops the rest', async () => {
  workers[0]!.load();
  workers[1]!.fail('No room.');
  expect(workers[0]!.received).toEqual(['stop']);
  workers[0]!.emit('exit', undefined);
  await expect(supervisor.ended).rejects.toMatchObject({ problems: ['No room.'] });
});

test('the delay before a replacement doubles up to its limit, and one reason is logged once', async () => {
  startBoth();
  workers[1]!.emit('exit', 'exited with code 1');
  for (const delay of [250, 500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]) {
    const before = workers.length;
    await pass(delay - 250);
    expect(workers).toHaveLength(before);
    await pass(250);
    workers[before]!.fail('Bad config.');
  }
  expect(log).toEqual([expect.stringContaining('will be replaced'), 'Worker 2 cannot start:\nBad config.']);
});

test('a silent worker is killed and replaced, and its replacement gets a reload that it missed', async () => {
  startBoth();
  await pass(30_250);
  expect(log[0]).toBe('Worker 2 has not responded for 30 s, and is being killed.');
  supervisor.reload();
  workers[2]!.serve();
  expect(workers[2]).toMatchObject({ number: 2, received: ['reload', 'listen'] });
});

test('the gateway exits with 1 when no worker can start', async () => {
  startBoth();
  for (const worker of workers) worker.emit('exit', 'exited with code 1');
  await pass(250);
  for (const worker of workers.slice(2)) worker.fail('Bad config.');
  expect(await supervisor.ended).toBe(1);
  expect(workers).toHaveLength(4);
});

test.each([
  ['just before', 0],
  ['during', 1],
])('a worker that dies %s a shutdown is started once more, only to store its journal', async (when, code) => {
  startBoth();
  if (when === 'during') supervisor.stop();
  workers[1]!.emit('exit', 'was killed by SIGKILL');
  if (when !== 'during') supervisor.stop();
  workers[0]!.emit('exit', undefined);
  workers[2]!.load();
  expect(workers[2]).toMatchObject({ number: 2, received: ['stop'] });
  workers[2]!.emit('exit', undefined);
  expect(await supervisor.ended).toBe(code);
});

test('a second signal skips the waiting', () => {
  startBoth();
  supervisor.stop();
  expect(workers[1]!.received).not.toContain('hurry');
  supervisor.stop();
  expect(workers[1]!.received).toContain('hurry');
});
