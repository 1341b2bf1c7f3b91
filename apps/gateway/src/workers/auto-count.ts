import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';

/** The smallest memory limit in which a gateway with the default settings is safe. */
const MEMORY_PER_WORKER = 512 * 2 ** 20;

/** Returns one worker for each whole core that this process may use, as far as its memory limit allows. */
export function autoCount(
  cores = availableParallelism(),
  quota = cpuQuota(),
  memoryLimit: number | undefined = process.constrainedMemory(),
): number {
  return Math.max(Math.floor(Math.min(cores, quota, (memoryLimit || Infinity) / MEMORY_PER_WORKER)), 1);
}

/**
 * Returns the lowest CPU quota, in cores, of this process's control groups and their ancestors. On Node 20,
 * `availableParallelism` respects the CPU affinity but not the quota.
 */
export function cpuQuota(root = '/'): number {
  const read = (...path: string[]): string =>
    existsSync(join(root, ...path)) ? readFileSync(join(root, ...path), 'utf8') : '';
  const quotas = read('proc/self/cgroup')
    .split('\n')
    .flatMap((line) => {
      const [, controllers, group] = /^\d+:([^:]*):(\/.*)$/.exec(line) ?? [];
      if (controllers === undefined || group === undefined) return [];
      // Version 2 has one hierarchy, and keeps the quota and the period in one file.
      if (controllers === '') return ancestors(group).map((at) => read('sys/fs/cgroup', at, 'cpu.max').split(' '));
      if (!controllers.split(',').includes('cpu')) return [];
      return ancestors(group).map((at) =>
        ['cpu.cfs_quota_us', 'cpu.cfs_period_us'].map((file) => read('sys/fs/cgroup/cpu', at, file)),
      );
    })
    .map(([quota, period]) => Number(quota) / Number(period));
  // No quota is written as `max` or -1.
  return Math.min(...quotas.filter((cores) => cores > 0));
}

function ancestors(group: string): string[] {
  return group.split('/').map((_name, i, names) => names.slice(0, i + 1).join('/'));
}
