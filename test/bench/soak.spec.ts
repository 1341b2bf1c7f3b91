import { join } from 'node:path';
import { runToEnd, scratch } from '../support/gateway';
import { bench } from './tools';

const SMALL = '--seconds 2 --overload-seconds 1 --body-mib 2 --bodies 5 --streams 60'.split(' ');

/** Each fifth request leaks a timer, a connection and some heap. One call is made behind the ledger's back. */
const FAULTS = `
if (require('worker_threads').isMainThread) {
  const file = process.argv[process.argv.indexOf('--config') + 1];
  const url = JSON.parse(require('fs').readFileSync(file, 'utf8')).providers['sound-chat']?.base_url;
  const kept = [];
  let seen = 0;
  if (url) require('diagnostics_channel').subscribe('http.server.request.start', ({ request }) => {
    if (request.method !== 'POST' || seen++ % 5 > 0) return;
    const socket = require('net').connect(new URL(url).port, '127.0.0.1').on('error', () => {});
    kept.push(setInterval(() => {}, 1e6).unref(), socket, new Array(100_000).fill(seen), Buffer.alloc(300_000));
    const body = '{"model":"m","messages":[{"role":"user","content":"Hi"}]}';
    if (seen === 1) require('http').request(url + '/chat/completions', { method: 'POST' }, (r) => r.resume()).end(body);
  });
}`;

async function soak(...args: string[]) {
  const { code, stdout } = await runToEnd(bench(['soak', ...SMALL, ...args]));
  const rows = stdout.split('\n').map((line) => line.slice(2, -2).split(' | '));
  const named = (result: string) => rows.filter((row) => row[4] === result).map(([phase, name]) => `${phase}: ${name}`);
  return { code, stdout, passed: named('ok'), missed: named('MISSED') };
}

test.concurrent(
  'a sound gateway passes',
  async () => {
    const run = await soak('--phases', 'steady', 'memory', 'streams');
    expect(run.stdout).toContain('All 32 checks passed.');
    expect(run.code).toBe(0);
  },
  120_000,
);

test.concurrent(
  'leaks, unrecorded calls and too much memory are each missed',
  async () => {
    const preload = join(scratch({ 'faults.cjs': FAULTS }), 'faults.cjs');
    const run = await soak('--phases', 'steady', 'streams', '--preload', preload, '--streams-mib', '20');
    expect(run.missed).toEqual([
      'steady: Heap after collection',
      'steady: Buffers after collection',
      'steady: Timers',
      'steady: Sockets',
      'steady: Descriptors',
      'steady: Ledger: answered calls',
      'steady: Ledger: their input tokens',
      'steady: Ledger: their output tokens',
      'streams: Peak RSS',
    ]);
    expect(run.code).toBe(1);
  },
  120_000,
);

// Rates and times depend on the machine, so only the checks that do not are judged here.
test('a gateway that sheds is told from one that does not', async () => {
  const preload = join(scratch({ 'off.cjs': "process.env.SLUICE_MAX_EVENT_LOOP_DELAY = '0';" }), 'off.cjs');
  const run = await soak('--phases', 'in-flight', 'cpu', '--preload', preload);
  expect(run.passed).toEqual(
    expect.arrayContaining(['in-flight: Shed with 503', 'in-flight: Other failures', 'cpu: Failed probes']),
  );
  expect(run.missed).toContain('cpu: Shed with 503');
  expect(run.code).toBe(1);
}, 120_000);
