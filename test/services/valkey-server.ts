import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../apps/bench/src/free-port';
import { SERVICES } from '../../apps/bench/src/paths';
import { Process, scratch } from '../support/gateway';
import { eventually } from '../support/wait';

const BIN = join(SERVICES, 'valkey/bin');

/** A real server on loopback, which keeps nothing on disk. It is killed when the suite ends. */
export class ValkeyServer {
  private process!: Process;

  private constructor(
    readonly port: number,
    private readonly settings: string,
    private readonly args: string[],
  ) {}

  static async start(settings: string | ((port: number) => string) = '', args: string[] = []) {
    if (!existsSync(BIN)) throw new Error('Valkey is not installed. Run test/services/install.sh.');
    const port = await freePort();
    const server = new ValkeyServer(port, typeof settings === 'string' ? settings : settings(port), args);
    await server.launch();
    return server;
  }

  get url() {
    return `redis://127.0.0.1:${this.port}`;
  }

  async launch() {
    const cwd = scratch({ 'valkey.conf': `bind 127.0.0.1\nport ${this.port}\nsave ""\n${this.settings}\n` });
    this.process = new Process({ command: [join(BIN, 'valkey-server')], args: ['valkey.conf', ...this.args], cwd });
    await eventually(() => expect(this.process.stdout + this.process.stderr).toMatch(/Ready to accept|\+monitor/));
  }

  cli(...words: (string | number)[]) {
    return execFileSync(join(BIN, 'valkey-cli'), ['-h', '127.0.0.1', '-p', this.port, ...words].map(String), {
      env: {},
      encoding: 'utf8',
    }).trim();
  }

  signal(name: 'SIGSTOP' | 'SIGCONT') {
    this.process.child.kill(name);
  }

  async kill() {
    this.process.child.kill('SIGKILL');
    await this.process.exited;
  }
}

/** Starts a cluster of three primaries. The URL names only two of them, so that the third must be discovered. */
export async function startCluster() {
  const nodes = [];
  for (let i = 0; i < 3; i++)
    nodes.push(await ValkeyServer.start(`cluster-enabled yes\ncluster-port ${await freePort()}`));
  nodes[0]!.cli('--cluster', 'create', ...nodes.map(({ port }) => `127.0.0.1:${port}`), '--cluster-yes');
  for (const node of nodes) await eventually(() => expect(node.cli('cluster', 'info')).toContain('cluster_state:ok'));
  return { nodes, url: `redis+cluster://127.0.0.1:${nodes[0]!.port},127.0.0.1:${nodes[1]!.port}` };
}
