import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { eventually } from '../../support/wait';
import { ROOT, type Stack } from './stack';

/** A developer's shell, with an empty home folder, `sluice` on its path, and nothing of this machine's environment. */
export class Terminal {
  readonly home: string;
  private readonly children: ChildProcess[] = [];

  constructor(
    stack: Stack,
    private readonly folders: string[] = [],
  ) {
    this.home = mkdtempSync(join(stack.folder, 'home-'));
    mkdirSync(join(this.home, 'bin'));
    const script = `#!/bin/sh\nexec node '${join(ROOT, 'dist/apps/gateway/src/main.js')}' "$@"\n`;
    writeFileSync(join(this.home, 'bin/sluice'), script, { mode: 0o755 });
  }

  start(command: string, env: Record<string, string> = {}) {
    const PATH = [join(this.home, 'bin'), ...this.folders, dirname(process.execPath), '/usr/bin', '/bin'].join(':');
    const child = spawn('/bin/sh', ['-c', `exec ${command}`], {
      cwd: this.home,
      env: { PATH, HOME: this.home, ...env },
    });
    this.children.push(child);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const)
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    return {
      stdin: child.stdin,
      exited: once(child, 'close').then(([code]) => ({ code, ...output })),
      /** Waits for the link that `sluice login` prints. */
      link: () =>
        eventually(
          () => /(http\S+challenge\S+)\n/.exec(output.stderr)?.[1] ?? Promise.reject(new Error(output.stderr)),
          30_000,
        ),
    };
  }

  run(command: string, env?: Record<string, string>) {
    const { stdin, exited } = this.start(command, env);
    stdin.end();
    return exited;
  }

  close() {
    for (const child of this.children) child.kill('SIGKILL');
  }
}
