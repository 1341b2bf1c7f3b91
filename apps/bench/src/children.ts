import { spawn, spawnSync, type ChildProcess, type StdioOptions } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Cgroup } from './cgroup';
import { cleanEnvironment } from './paths';
import { ProcessTree } from './process-tree';
import type { RunningInstance, Sampler } from './running-instance';

const running = new Set<ChildProcess>();
let scratchRoot: string | undefined;

process.on('exit', () => {
  for (const child of running) signalGroup(child, 'SIGKILL');
  if (scratchRoot !== undefined) rmSync(scratchRoot, { recursive: true, force: true, maxRetries: 3 });
});

/** Creates a temporary folder, which is removed when the benchmark exits. */
export function scratchFolder(): string {
  scratchRoot ??= mkdtempSync(join(tmpdir(), 'sluice-bench-'));
  return mkdtempSync(join(scratchRoot, 'run-'));
}

export interface LaunchOptions {
  readonly command: readonly string[];
  readonly folder: string;
  readonly env?: Readonly<Record<string, string>>;
  /** The cores that the process may use, or `undefined` for any. */
  readonly cores: readonly number[] | undefined;
  readonly stdio: StdioOptions;
}

/**
 * A child process in its own process group, so that its workers are killed with it. The group is killed at the latest
 * when the benchmark exits.
 */
export class Child implements RunningInstance {
  readonly process: ChildProcess;
  /** Resolves to the exit code, or to `null` if the process was killed or could not start. */
  readonly exited: Promise<number | null>;
  alive = true;

  constructor({ command, folder, env, cores, stdio }: LaunchOptions) {
    const [program = '', ...args] = cores === undefined ? command : ['taskset', '-c', cores.join(','), ...command];
    this.process = spawn(program, args, {
      cwd: folder,
      env: { ...cleanEnvironment(folder), ...env },
      stdio,
      detached: true,
    });
    running.add(this.process);
    this.exited = new Promise<number | null>((resolve) =>
      this.process.on('close', resolve).on('error', () => resolve(null)),
    ).finally(() => {
      this.alive = false;
      signalGroup(this.process, 'SIGKILL');
      running.delete(this.process);
    });
  }

  sampler(): Sampler {
    return new ProcessTree(this.process.pid);
  }

  watch(): ReturnType<RunningInstance['watch']> {
    const { pid } = this.process;
    const cgroup = pid === undefined ? undefined : new Cgroup(pid).watch();
    return () => Promise.resolve({ cgroup: cgroup?.() ?? null });
  }

  async stop(): Promise<void> {
    if (this.alive) signalGroup(this.process, 'SIGKILL');
    await this.exited;
  }
}

function signalGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, signal);
  } catch {
    // Every process in the group has already exited.
  }
}

/** Returns a shell command's stdout, or its stderr if stdout is empty. Returns `undefined` if the command fails. */
export function outputOf(shellCommand: string): string | undefined {
  const env = cleanEnvironment(scratchFolder());
  const { status, stdout, stderr } = spawnSync('sh', ['-c', shellCommand], { env, encoding: 'utf8', timeout: 60_000 });
  return status === 0 ? stdout.trim() || stderr.trim() : undefined;
}
