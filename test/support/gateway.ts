import { spawn, type ChildProcess } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import OpenAI from 'openai';
import { eventually } from './wait';

export const ROOT = join(__dirname, '../..');
export const BIN = join(ROOT, 'dist/apps/gateway/src/main.js');
export const MASTER_KEY = 'sk-master-for-tests-0123456789';
export const HELLO = [{ role: 'user' as const, content: 'Hello' }];

const children = new Set<ChildProcess>();
const folders: string[] = [];

afterAll(() => {
  for (const child of children) child.kill('SIGKILL');
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

export function scratch(files: Record<string, string | Buffer> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'sluice-test-'));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

export interface Launch {
  /** The config, which is passed in SLUICE_CONFIG_INLINE. */
  config?: object;
  /** The port, which is passed in PORT. */
  port?: number;
  env?: Record<string, string | undefined>;
  args?: string[];
  cwd?: string;
  command?: string[];
}

/** A real process that inherits none of this machine's environment. */
export class Process {
  stdout = '';
  stderr = '';
  readonly child;
  readonly exited: Promise<number | null>;
  readonly cwd: string;

  constructor({ config, port = 0, env, args = [], cwd = scratch(), command = [process.execPath, BIN] }: Launch) {
    this.cwd = cwd;
    this.child = spawn(command[0]!, [...command.slice(1), ...args], {
      cwd,
      env: {
        PATH: dirname(process.execPath),
        PORT: `${port}`,
        SLUICE_MASTER_KEY: MASTER_KEY,
        SLUICE_CONFIG_INLINE: config && JSON.stringify(config),
        ...env,
      },
    });
    children.add(this.child);
    this.child.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.exited = new Promise((resolve) => this.child.on('close', resolve));
  }
}

export async function runToEnd(launch: Launch) {
  const run = new Process(launch);
  const code = await run.exited;
  return { code, stdout: run.stdout, stderr: run.stderr, cwd: run.cwd };
}

export class Gateway extends Process {
  url = '';
  openai!: OpenAI;

  static async start(launch: Launch = {}) {
    const gateway = new Gateway(launch);
    const listening = () => /listening on (https?:[^\s"]+)/.exec(gateway.stdout + gateway.stderr)?.[1];
    await eventually(() => expect(listening() ?? gateway.child.exitCode).not.toBeNull(), 25_000);
    gateway.url = listening() ?? '';
    if (gateway.url === '') throw new Error(`The gateway did not start: ${gateway.stderr}`);
    gateway.openai = new OpenAI({
      baseURL: `${gateway.url}/v1`,
      apiKey: MASTER_KEY,
      organization: null,
      project: null,
      maxRetries: 0,
      logLevel: 'off',
    });
    return gateway;
  }

  get port() {
    return Number(new URL(this.url).port);
  }

  send(path: string, body?: object | string, init: RequestInit = {}) {
    return fetch(this.url + path, {
      method: body === undefined ? 'GET' : 'POST',
      body: typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body,
      ...init,
      headers: { authorization: `Bearer ${MASTER_KEY}`, ...init.headers },
    });
  }

  chat(model: string, fields: object = {}, init?: RequestInit) {
    return this.send('/v1/chat/completions', { model, messages: HELLO, ...fields }, init);
  }

  /** Reads a stream as an application does. `error` is the error body that the SDK threw. */
  async stream(model: string, fields: object = {}) {
    const seen = { text: '', chunks: [] as any[], error: undefined as any };
    try {
      for await (const chunk of await this.openai.chat.completions.create({
        model,
        messages: HELLO,
        ...fields,
        stream: true,
      })) {
        seen.chunks.push(chunk);
        seen.text += chunk.choices[0]?.delta?.content ?? '';
      }
    } catch (error: any) {
      seen.error = error.error ?? error;
    }
    return seen;
  }

  logs(): any[] {
    const lines = this.stdout.split('\n').slice(0, -1);
    return lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
  }

  /** Waits for the single log line of the request that got this response, or that named this model. */
  record(of: Response | string) {
    return eventually(() => {
      const found = this.logs().filter((line) =>
        typeof of === 'string' ? line.model === of : line.id === of.headers.get('x-request-id'),
      );
      expect(found).toHaveLength(1);
      return found[0];
    });
  }

  /** Returns the sum of a metric's series that have these labels. */
  async metric(name: string, labels: Record<string, string> = {}) {
    const lines = (await (await this.send('/metrics')).text()).split('\n');
    return lines
      .filter((line) => line.startsWith(`${name}{`) || line.startsWith(`${name} `))
      .filter((line) => Object.entries(labels).every(([label, value]) => line.includes(`${label}="${value}"`)))
      .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  /** Waits until the gateway holds no in-flight slot, open stream or buffered byte. */
  async expectIdle() {
    await eventually(async () => {
      const names = ['sluice_requests_in_flight', 'sluice_open_streams', 'sluice_buffered_bytes'];
      expect(await Promise.all(names.map((name) => this.metric(name)))).toEqual([0, 0, 0]);
    });
  }
}

/** Returns a response's status and error, which must be in OpenAI's shape. */
export async function refusal(pending: Response | Promise<Response>) {
  const reply = await pending;
  expect(reply.headers.get('content-type')).toMatch(/^application\/json/);
  const { error } = (await reply.json()) as any;
  expect(error.message).toEqual(expect.any(String));
  return { status: reply.status, ...error };
}

export async function body(pending: Response | Promise<Response>): Promise<any> {
  return (await pending).json();
}
