import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { autoCount, cpuQuota } from './auto-count';
import { heapFlags } from './heap-limit';

const GIB = 2 ** 30;

test.each([
  ['no control group', '', {}, Infinity],
  ['no quota', '0::/\n', { 'cpu.max': 'max 100000\n' }, Infinity],
  ['a container', '0::/\n', { 'cpu.max': '250000 100000\n' }, 2.5],
  ['a lower quota above', '0::/a/b\n', { 'a/cpu.max': '100000 50000\n', 'a/b/cpu.max': '400000 100000\n' }, 2],
  [
    'version 1',
    '5:cpuset:/\n4:cpu,cpuacct:/docker/x\n',
    { 'cpu/cpu.cfs_quota_us': '300000\n', 'cpu/cpu.cfs_period_us': '100000\n' },
    3,
  ],
  [
    'version 1 with no quota',
    '4:cpu:/\n',
    { 'cpu/cpu.cfs_quota_us': '-1\n', 'cpu/cpu.cfs_period_us': '100000\n' },
    Infinity,
  ],
])('the CPU quota with %s', (_name, groups, files, cores) => {
  const root = mkdtempSync(join(tmpdir(), 'sluice-test-'));
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  write('proc/self/cgroup', groups);
  for (const [path, text] of Object.entries<string>(files)) write(`sys/fs/cgroup/${path}`, text);
  const quota = cpuQuota(root);
  rmSync(root, { recursive: true });
  expect(quota).toBe(cores);
});

test.each([
  [8, Infinity, 0, 8],
  [8, 2.5, 0, 2],
  [8, 0.25, 0, 1],
  [64, Infinity, GIB, 2],
])('auto with %d cores, a quota of %d and a memory limit of %d is %d', (cores, quota, memory, count) => {
  expect(autoCount(cores, quota, memory)).toBe(count);
});

test.each([
  ['--max-old-space-size-percentage=50 --max-semi-space-size=16', 2 * GIB, ['--max-old-space-size-percentage=12.5']],
  ['--max-old-space-size=700', 2 * GIB, []],
  ['', 2 * GIB, ['--max-old-space-size=256']],
  ['', 64 * GIB, []],
  ['', 0, []],
])('the heap of four workers with the options "%s" and a memory limit of %d', (options, memory, flags) => {
  expect(heapFlags(4, options, memory, 4 * GIB)).toEqual(flags);
});
