import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { networkInterfaces } from 'node:os';

const BRING_UP_LOOPBACK = ['sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', 'sh'];

/** True if loopback is the only network interface. */
export function isIsolated(): boolean {
  return Object.values(networkInterfaces()).every((addresses) => addresses?.every(({ internal }) => internal));
}

/**
 * Reruns this command in a network namespace that has only loopback, because some peer gateways listen on every
 * interface or send telemetry. Returns the exit code, or `undefined` if the system cannot create the namespace.
 */
export async function rerunIsolated(): Promise<number | undefined> {
  const args = ['--net', ...(process.getuid?.() === 0 ? [] : ['--map-root-user']), ...BRING_UP_LOOPBACK];
  if (spawnSync('unshare', [...args, 'true']).status !== 0) return undefined;
  const child = spawn('unshare', [...args, process.execPath, ...process.argv.slice(1)], { stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.removeAllListeners(signal).on(signal, () => child.kill(signal));
  const [code] = (await once(child, 'exit')) as [number | null];
  return code ?? 1;
}
