import { join } from 'node:path';
import { PEERS, SERVICES, cleanEnvironment } from '../../apps/bench/src/paths';
import { ROOT, runToEnd, scratch, type Launch } from '../support/gateway';

const environment = (more: object) => ({
  ...cleanEnvironment(scratch()),
  BENCH_PEERS: PEERS,
  SERVICES,
  PORT: undefined,
  SLUICE_MASTER_KEY: undefined,
  ...more,
});

export const k6 = (script: string, env: object) =>
  runToEnd({ command: ['k6', 'run', '--quiet', '--no-usage-report', join(ROOT, 'k6', script)], env: environment(env) });

export const bench = (args: string[], env: object = {}): Launch => ({
  command: [process.execPath, join(ROOT, 'dist/apps/bench/src/main.js')],
  args,
  env: environment(env),
});
