import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';

/** The repository's root. This file runs from `dist/apps/bench/src`, and in tests from `apps/bench/src`. */
export const ROOT = resolve(__dirname, __filename.endsWith('.ts') ? '../../..' : '../../../..');

/** The folder in which `install-peers.sh` installs k6 and the peer gateways. */
export const PEERS = resolve(process.env.BENCH_PEERS || join(homedir(), '.cache/sluice-bench'));

/** The folder in which `test/services/install.sh` installs PostgreSQL and Valkey. */
export const SERVICES = resolve(process.env.SERVICES || join(homedir(), '.cache/sluice-services'));

/** Returns the complete environment for a child process, so that none of the user's keys or proxy settings reach it. */
export function cleanEnvironment(home: string): Record<string, string> {
  const folders = [
    dirname(process.execPath),
    join(PEERS, 'k6/bin'),
    join(PEERS, 'litellm/bin'),
    process.env.PATH,
    '/usr/sbin',
  ];
  return { PATH: folders.filter(Boolean).join(delimiter), HOME: home, LANG: 'C.UTF-8' };
}
