import { join } from 'node:path';
import { runToEnd, scratch } from '../support/gateway';
import { bench } from './tools';

const SMALL = '--seconds 2 --rate 25 --overload-seconds 1 --body-mib 2 --bodies 5 --streams 60'.split(' ');

/** Each third request leaks a timer, a connection and some heap. One call is made behind the ledger's back. */
const FAULTS = `
if (require('worker_threads').isMainThread) {
  const file = process.argv[process.argv.indexOf('--config') + 1];
  const url = JSON.parse(require('fs').readFileSync(file, 'utf8')).providers['healthy-chat']?.base_url;
  const kept = [];
  let seen = 0;
  if (url) require('diagnostics_channel').subscribe('http.server.request.start', ({ request }) => {
    if (request.method !== 'POST' || seen++ % 3 > 0) return;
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
    const run = await soak('--phases', 'steady');
    expect(run.stdout).toContain('All 19 checks passed.');
    expect(run.code).toBe(0);
  },
  120_000,
);

test.concurrent(
  'leaks and unrecorded calls are each missed',
  async () => {
    const preload = join(scratch({ 'faults.cjs': FAULTS }), 'faults.cjs');
    const run = await soak('--phases', 'steady', '--preload', preload);
    expect(run.missed).toEqual(
      expect.arrayContaining([
        'steady: Heap after collection',
        'steady: Buffers after collection',
        'steady: Timers',
        'steady: Sockets',
        'steady: Descriptors',
        'steady: Ledger: answered calls',
        'steady: Ledger: their input tokens',
        'steady: Ledger: their output tokens',
      ]),
    );
    expect(run.code).toBe(1);
  },
  120_000,
);

test.concurrent(
  'a gateway that does not shed, or takes too much memory, is missed',
  async () => {
    const preload = join(scratch({ 'off.cjs': "process.env.SLUICE_MAX_EVENT_LOOP_DELAY = '0';" }), 'off.cjs');
    const run = await soak(
      '--phases',
      'in-flight',
      'cpu',
      'memory',
      'streams',
      '--preload',
      preload,
      '--streams-mib',
      '20',
    );
    // Rates and times depend on the machine, so only the checks that do not are judged here.
    expect(run.passed).toEqual(
      expect.arrayContaining([
        'in-flight: Shed with 503',
        'in-flight: Other failures',
        'cpu: Failed probes',
        'memory: Peak RSS after 5 at once, mixed',
        'memory: Not served when alone',
        'streams: Not finished',
      ]),
    );
    expect(run.missed).toEqual(expect.arrayContaining(['cpu: Shed with 503', 'streams: Peak RSS']));
    expect(run.code).toBe(1);
  },
  120_000,
);

test.concurrent(
  'WebSockets that stall or vanish are closed, and idle ones continue',
  async () => {
    const run = await soak('--phases', 'websockets');
    expect([run.code, run.stdout]).toEqual([0, expect.stringContaining('All 9 checks passed.')]);
  },
  120_000,
);
