import { fieldOf, readSystemFile } from './process-tree';
import type { CgroupStats } from './results';

/** Reads a process's control group, under cgroup v1 or v2. Nothing is ever written to the group. */
export class Cgroup {
  private readonly membership: string | undefined;

  constructor(
    pid: number | 'self',
    private readonly readFile = readSystemFile,
  ) {
    this.membership = readFile(`/proc/${pid}/cgroup`);
  }

  get memoryLimitBytes(): number | null {
    const limit = this.number('', 'memory.max') ?? this.number('memory', 'memory.limit_in_bytes');
    // cgroup v1 reports "no limit" as a very large number.
    return limit !== null && limit < 2 ** 60 ? limit : null;
  }

  get cpuLimitCores(): number | null {
    const [quota, period] = this.read('', 'cpu.max')?.split(' ').map(Number) ?? [
      this.number('cpu', 'cpu.cfs_quota_us'),
      this.number('cpu', 'cpu.cfs_period_us'),
    ];
    return quota && period && quota > 0 ? quota / period : null;
  }

  /** Starts watching the group. The returned function reports on the time since this call. */
  watch(): () => CgroupStats | null {
    const [throttledMs, oomKills] = [this.throttledMs(), this.oomKills()];
    const since = (before: number | null, now: number | null): number | null =>
      before === null || now === null ? null : now - before;
    return () =>
      this.membership === undefined
        ? null
        : {
            shared: this.membership === this.readFile('/proc/self/cgroup'),
            peakBytes: this.number('', 'memory.peak') ?? this.number('memory', 'memory.max_usage_in_bytes'),
            throttledMs: since(throttledMs, this.throttledMs()),
            oomKills: since(oomKills, this.oomKills()),
          };
  }

  private throttledMs(): number | null {
    const micros = fieldOf(this.read('', 'cpu.stat'), 'throttled_usec');
    const nanos = fieldOf(this.read('cpu', 'cpu.stat'), 'throttled_time');
    return micros !== null ? micros / 1e3 : nanos !== null ? nanos / 1e6 : null;
  }

  private oomKills(): number | null {
    return fieldOf(this.read('', 'memory.events') ?? this.read('memory', 'memory.oom_control'), 'oom_kill');
  }

  private number(controller: string, file: string): number | null {
    const value = Number.parseInt(this.read(controller, file) ?? '', 10);
    return Number.isNaN(value) ? null : value;
  }

  /** Reads one of the group's files. For cgroup v2, which has a single hierarchy, `controller` is empty. */
  private read(controller: string, file: string): string | undefined {
    for (const line of this.membership?.split('\n') ?? []) {
      const [, controllers, path] = /^\d+:([^:]*):(.*)$/.exec(line) ?? [];
      if (controllers?.split(',').includes(controller))
        return this.readFile(`/sys/fs/cgroup/${controller}${path}/${file}`.replace(/\/+/g, '/'));
    }
    return undefined;
  }
}
