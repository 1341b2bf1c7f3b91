import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from 'pg';
import { freePort } from '../../apps/bench/src/free-port';
import { SERVICES } from '../../apps/bench/src/paths';
import { Process, scratch } from '../support/gateway';
import { eventually } from '../support/wait';

/** A real server on loopback. It is killed when the suite ends. */
export class PostgresServer {
  readonly folder = join(scratch(), 'data');
  private process!: Process;

  private constructor(
    readonly port: number,
    private readonly options: string[],
  ) {}

  static async start(options: string[] = []) {
    const server = new PostgresServer(await freePort(), options);
    await server.launch();
    return server;
  }

  get url() {
    return `postgres://sluice@127.0.0.1:${this.port}/postgres`;
  }

  get log() {
    return this.process.stderr;
  }

  async launch() {
    this.process = new Process({
      command: ['/bin/bash', join(__dirname, 'postgres.sh'), this.folder, `${this.port}`, ...this.options],
      env: { PATH: '/usr/bin:/bin', SERVICES },
    });
    await eventually(() => expect(this.process.stderr).toMatch(/ready to accept connections/), 25_000);
  }

  async query(text: string, values: unknown[] = []): Promise<any[]> {
    const client = new Client({ connectionString: this.url });
    await client.connect();
    try {
      return (await client.query(text, values)).rows;
    } finally {
      await client.end();
    }
  }

  /** To the server and each of its processes. It needs Linux. */
  signal(name: 'SIGSTOP' | 'SIGCONT') {
    const { pid } = this.process.child;
    process.kill(pid!, name);
    for (const child of readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [])
      process.kill(Number(child), name);
  }

  /** With no checkpoint, so that the next start has to recover. */
  async crash() {
    this.process.child.kill('SIGQUIT');
    await this.process.exited;
  }
}
