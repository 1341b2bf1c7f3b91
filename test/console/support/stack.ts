import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../../../apps/bench/src/free-port';
import { eventually } from '../../support/wait';
import { ACCOUNTS, GROUPS, SCIM_TOKEN, configFor } from './company';

export const ROOT = join(__dirname, '../../..');
export const MASTER_KEY = 'sk-master-for-the-console-0123456789';
const CLIENT_SECRET = 'client-secret-for-tests';

/** The built gateway, the fake provider and an OpenID provider, as processes with nothing of this machine's environment. */
export class Stack {
  url = '';
  readonly folder = mkdtempSync(join(tmpdir(), 'sluice-console-'));
  private readonly children: ChildProcess[] = [];
  private env: Record<string, string> = {};
  private gateway!: Awaited<ReturnType<Stack['run']>>;

  /** With `demo`, it has no config at all, as after `npm start`. */
  static async start(kind: 'company' | 'demo' = 'company') {
    const stack = new Stack();
    // The identity provider must know the gateway's port before the gateway starts.
    const port = await freePort();
    stack.url = `http://127.0.0.1:${port}`;
    stack.env = {
      PORT: `${port}`,
      SLUICE_MASTER_KEY: MASTER_KEY,
      ...(kind === 'company' && (await stack.startOthers())),
    };
    await stack.startGateway();
    return stack;
  }

  async startGateway() {
    this.gateway = await this.run(['dist/apps/gateway/src/main.js'], /listening on (\S+)/, this.env);
  }

  /** Restarts the gateway with a changed config. */
  async reconfigure(change: (config: ReturnType<typeof configFor>) => unknown) {
    const config = JSON.parse(this.env.SLUICE_CONFIG_INLINE!);
    change(config);
    this.env.SLUICE_CONFIG_INLINE = JSON.stringify(config);
    await this.stopGateway();
    await this.startGateway();
  }

  /** Gives its log. */
  async stopGateway(): Promise<any[]> {
    this.gateway.child.kill('SIGTERM');
    await once(this.gateway.child, 'close');
    const lines = this.gateway.output().split('\n');
    return lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
  }

  close() {
    for (const child of this.children) child.kill('SIGKILL');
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
    const reply = await fetch(`${this.url}/v1/chat/completions`, {
      method: 'POST',
      headers: { authorization: `Bearer ${key}`, ...headers },
      body: JSON.stringify({ model, messages: [{ role: 'user', content }], ...fields }),
    });
    return { status: reply.status, id: reply.headers.get('x-request-id')!, text: await reply.text() };
  }

  private async startOthers() {
    const client = {
      redirect: `${this.url}/admin/v1/sign-in/oidc/callback`,
      secret: CLIENT_SECRET,
      accounts: ACCOUNTS,
    };
    const [fake, identity] = await Promise.all([
      this.run(['dist/apps/fake-provider/src/main.js', '--port', '0'], /(http:\/\/[\d.:]+)/),
      this.run(['test/support/identity-provider.mjs', JSON.stringify(client)], /issuer (\S+)\n/),
    ]);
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

  private async run([script, ...args]: string[], ready: RegExp, env: Record<string, string> = {}) {
    const child = spawn(process.execPath, [join(ROOT, script!), ...args], { cwd: this.folder, env });
    this.children.push(child);
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text) => (output += text));
    const found = await eventually(
      () => ready.exec(output)?.[1] ?? Promise.reject(new Error(`${script} did not start: ${output}`)),
      30_000,
    );
    return { child, found, output: () => output };
  }
}
