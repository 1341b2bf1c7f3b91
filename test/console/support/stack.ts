import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../../apps/bench/src/free-port';
import { SERVICES } from '../../../apps/bench/src/paths';
import { eventually } from '../../support/wait';
import { ACCOUNTS, GROUPS, SCIM_TOKEN, configFor } from './company';

export const ROOT = join(__dirname, '../../..');
export const MASTER_KEY = 'sk-master-for-the-console-0123456789';
const CLIENT_SECRET = 'client-secret-for-tests';
const ENCRYPTION_KEY = '0123456789abcdef'.repeat(4);

/** `replicas` is two gateways on a real PostgreSQL and Valkey. */
export type Backend = 'embedded' | 'replicas';
const DEFAULT_BACKEND: Backend = process.env.CONSOLE_BACKEND === 'replicas' ? 'replicas' : 'embedded';

/** The built gateway, the fake provider and an OpenID provider, as processes with nothing of this machine's environment. */
export class Stack {
  /** The replica that the browser and `admin` use. */
  url = '';
  /** The replica that `chat` uses, which is another one if there are two. */
  chatUrl = '';
  fakeUrl = '';
  readonly folder = mkdtempSync(join(tmpdir(), 'sluice-console-'));
  private readonly children: ChildProcess[] = [];
  private env: Record<string, string> = {};
  private gateways: Awaited<ReturnType<Stack['run']>>[] = [];
  private postgres?: ChildProcess;

  /** With `demo`, it has no config at all, as after `npm start`. */
  static async start(kind: 'company' | 'demo' = 'company', backend = DEFAULT_BACKEND) {
    const stack = new Stack();
    // The identity provider must know the gateway's port before the gateway starts.
    stack.url = `http://127.0.0.1:${await freePort()}`;
    stack.chatUrl = backend === 'replicas' ? `http://127.0.0.1:${await freePort()}` : stack.url;
    try {
      const [others, stores] = await Promise.all([
        kind === 'company' && stack.startOthers(),
        backend === 'replicas' && stack.startStores(),
      ]);
      stack.env = { SLUICE_MASTER_KEY: MASTER_KEY, ...others, ...stores };
      await stack.startGateway();
    } catch (error) {
      await stack.close();
      throw error;
    }
    return stack;
  }

  /** Starts every replica, each in a folder of its own. */
  async startGateway() {
    const starts = [...new Set([this.url, this.chatUrl])].map((url, i) => {
      const cwd = i === 0 ? this.folder : join(this.folder, `replica-${i}`);
      mkdirSync(cwd, { recursive: true });
      const env = { ...this.env, PORT: new URL(url).port };
      return this.run(node('dist/apps/gateway/src/main.js'), /listening on (\S+)/, env, cwd);
    });
    this.gateways = await Promise.all(starts);
  }

  /** Restarts the gateway with a changed config. */
  async reconfigure(change: (config: ReturnType<typeof configFor>) => unknown) {
    const config = JSON.parse(this.env.SLUICE_CONFIG_INLINE!);
    change(config);
    this.env.SLUICE_CONFIG_INLINE = JSON.stringify(config);
    await this.stopGateway();
    await this.startGateway();
  }

  /** Stops every replica, and gives their logs. */
  async stopGateway(): Promise<any[]> {
    await Promise.all(this.gateways.map(({ child }) => (child.kill('SIGTERM'), once(child, 'close'))));
    const lines = this.gateways.flatMap(({ output }) => output().split('\n'));
    return lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
  }

  async close() {
    // PostgreSQL must end its own processes, which would otherwise outlive it.
    for (const child of this.children) child.kill(child === this.postgres ? 'SIGQUIT' : 'SIGKILL');
    if (this.postgres?.exitCode === null && this.postgres.signalCode === null) await once(this.postgres, 'exit');
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  /** `route` is such as `POST keys`. */
  async admin(route: string, body?: object, key = MASTER_KEY): Promise<any> {
    const [method, path] = route.split(' ');
    const headers = { authorization: `Bearer ${key}` };
    const reply = await fetch(`${this.url}/admin/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`${route}: ${await reply.text()}`);
    return reply.json();
  }

  async chat(key: string, model: string, content: string, fields: object = {}, headers: object = {}) {
    const reply = await fetch(`${this.chatUrl}/v1/chat/completions`, {
      method: 'POST',
      headers: { authorization: `Bearer ${key}`, ...headers },
      body: JSON.stringify({ model, messages: [{ role: 'user', content }], ...fields }),
    });
    return { status: reply.status, id: reply.headers.get('x-request-id')!, text: await reply.text() };
  }

  /** Calls `chat` once the console's changes have reached its replica, and returns once the console can see the call. */
  async chatInStep(...args: Parameters<Stack['chat']>) {
    await this.spread();
    const reply = await this.chat(...args);
    await this.spread();
    return reply;
  }

  /** Waits until changes and ledger rows have reached the other replica, if there is one, which takes up to a second. */
  async spread() {
    if (this.chatUrl !== this.url) await sleep(1200);
  }

  private async startOthers() {
    const client = {
      redirect: `${this.url}/admin/v1/sign-in/oidc/callback`,
      secret: CLIENT_SECRET,
      accounts: ACCOUNTS,
    };
    const [fake, identity] = await Promise.all([
      this.run(node('dist/apps/fake-provider/src/main.js', '--port', '0'), /(http:\/\/[\d.:]+)/),
      this.run(node('test/support/identity-provider.mjs', JSON.stringify(client)), /issuer (\S+)\n/),
    ]);
    this.fakeUrl = fake.found;
    return {
      SLUICE_CONFIG_INLINE: JSON.stringify(configFor(fake.found)),
      SLUICE_BREAKER_COOLDOWN: '10m',
      SLUICE_CONSOLE_ORIGIN: this.url,
      SLUICE_OIDC_ISSUER: identity.found,
      SLUICE_OIDC_CLIENT_ID: 'sluice',
      SLUICE_OIDC_CLIENT_SECRET: CLIENT_SECRET,
      SLUICE_SCIM_TOKEN: SCIM_TOKEN,
      ...GROUPS,
    };
  }

  private async startStores() {
    const [postgresPort, valkeyPort] = [await freePort(), await freePort()];
    const postgres = [
      '/bin/bash',
      join(ROOT, 'test/services/postgres.sh'),
      join(this.folder, 'postgres'),
      `${postgresPort}`,
    ];
    const valkey = [join(SERVICES, 'valkey/bin/valkey-server'), '--bind', '127.0.0.1', '--port', `${valkeyPort}`];
    const ready = /(ready to accept connections)/i;
    const starting = this.run([...postgres, '-c', 'fsync=off'], ready, { PATH: '/usr/bin:/bin', SERVICES });
    this.postgres = this.children.at(-1);
    await Promise.all([starting, this.run([...valkey, '--save', ''], ready)]);
    return {
      DATABASE_URL: `postgres://sluice@127.0.0.1:${postgresPort}/postgres`,
      REDIS_URL: `redis://127.0.0.1:${valkeyPort}`,
      SLUICE_STORE_TIMEOUT: '5s',
      SLUICE_ENCRYPTION_KEY: ENCRYPTION_KEY,
    };
  }

  private async run([program, ...args]: string[], ready: RegExp, env: Record<string, string> = {}, cwd = this.folder) {
    const child = spawn(program!, args, { cwd, env });
    this.children.push(child);
    let output = '';
    child.on('error', (error) => (output += error.message));
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text) => (output += text));
    const found = await eventually(
      () => ready.exec(output)?.[1] ?? Promise.reject(new Error(`${args[0]} did not start: ${output}`)),
      30_000,
    );
    return { child, found, output: () => output };
  }
}

function node(script: string, ...args: string[]) {
  return [process.execPath, join(ROOT, script), ...args];
}
