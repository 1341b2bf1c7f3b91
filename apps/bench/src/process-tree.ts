import { readFileSync, readdirSync } from 'node:fs';
import type { Sample } from './results';

/** Reads a file under /proc or /sys. Returns `undefined` if the system lacks the file or its process has exited. */
export function readSystemFile(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

/** Returns the number that follows `name` at the start of a line, or `null` if there is none. */
export function fieldOf(text: string | undefined, name: string): number | null {
  const value = new RegExp(`^${name}:?\\s+(\\d+)`, 'm').exec(text ?? '')?.[1];
  return value === undefined ? null : Number(value);
}

/** Returns a process's peak resident size, from the kernel's high-water mark. It is infinite if the process has died. */
export function peakMib(pid: number | undefined): number {
  return (fieldOf(readSystemFile(`/proc/${pid}/status`), 'VmHWM') ?? Infinity) / 1024;
}

/** Sums a counter over threads or processes. A thread or process that has exited keeps its last sampled value. */
class Counter {
  private readonly last = new Map<string, number>();
  private start: number | undefined;

  set(id: string, value: number | null): void {
    if (value !== null) this.last.set(id, value);
  }

  sinceFirstRead(): number | null {
    if (this.last.size === 0) return null;
    const total = [...this.last.values()].reduce((sum, value) => sum + value);
    return total - (this.start ??= total);
  }
}

/** Samples a process and all its descendants from Linux's /proc. On other systems there are no samples. */
export class ProcessTree {
  readonly samples: Sample[] = [];
  private readonly startedAt = performance.now();
  private readonly cpuNs = new Counter();
  private readonly io = { rchar: new Counter(), wchar: new Counter(), write_bytes: new Counter() };

  constructor(private readonly pid: number | undefined) {}

  sample(): void {
    let rssBytes = 0;
    let threads = 0;
    const pids = this.pid === undefined ? [] : [`${this.pid}`];
    for (const pid of pids) {
      rssBytes += (fieldOf(readSystemFile(`/proc/${pid}/status`), 'VmRSS') ?? 0) * 1024;
      const io = readSystemFile(`/proc/${pid}/io`);
      for (const [name, counter] of Object.entries(this.io)) counter.set(pid, fieldOf(io, name));
      for (const thread of threadsOf(pid)) {
        const task = `/proc/${pid}/task/${thread}`;
        // `schedstat` gives CPU time in nanoseconds, whereas `stat` has a resolution of 10 ms.
        const schedstat = readSystemFile(`${task}/schedstat`);
        this.cpuNs.set(thread, schedstat === undefined ? null : Number.parseInt(schedstat, 10));
        pids.push(...(readSystemFile(`${task}/children`)?.match(/\d+/g) ?? []));
        threads++;
      }
    }
    const cpuNs = this.cpuNs.sinceFirstRead();
    if (cpuNs === null || rssBytes === 0) return;
    this.samples.push({
      atMs: Math.round(performance.now() - this.startedAt),
      cpuMs: cpuNs / 1e6,
      rssBytes,
      threads,
      readBytes: this.io.rchar.sinceFirstRead(),
      writtenBytes: this.io.wchar.sinceFirstRead(),
      diskWrittenBytes: this.io.write_bytes.sinceFirstRead(),
    });
  }
}

function threadsOf(pid: string): string[] {
  try {
    return readdirSync(`/proc/${pid}/task`);
  } catch {
    return [];
  }
}
