import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Child, scratchFolder } from './children';
import { fill, type AnyDefinition, type Definition } from './definition';
import { freePort, requireFree } from './free-port';
import { issueKeys } from './issue-keys';
import { PEERS, ROOT, SERVICES } from './paths';
import type { RunningInstance } from './running-instance';

/** The master key that every target is given. The k6 scripts have a copy, for `TARGET=litellm`. */
export const KEY = 'sk-bench-0123456789abcdef';

export const PATH_PLACEHOLDERS = { root: ROOT, peers: PEERS, services: SERVICES, node: process.execPath };

const READY_TIMEOUT_MS = 120_000;

/** The provider that a target forwards requests to. */
export interface Upstream {
  readonly baseUrl: string;
  readonly key: string;
  readonly model: string;
  /** The same provider over TLS, and the file of the CA that its certificate needs. */
  readonly tls?: { readonly baseUrl: string; readonly caFile: string };
}

export interface StartOptions {
  readonly upstream: Upstream;
  readonly cores: readonly number[] | undefined;
  readonly port?: number;
  readonly readyTimeoutMs?: number;
  /** True to discard the target's output, which with a real provider could contain the provider's key or a response. */
  readonly discardOutput?: boolean;
}

/** An endpoint that load can be sent to: a gateway, or the provider itself. */
export interface Target {
  readonly baseUrl: string;
  readonly headers: Readonly<Record<string, string>>;
  /** A file with a key on each line, if the target has several. A load then sends each in turn as its bearer key. */
  readonly keysFile?: string;
  readonly chatModel: string;
  readonly embedModel: string;
  /** The target's process or container, or `undefined` if the load goes straight to the provider. */
  readonly child: RunningInstance | undefined;
  readonly readyMs: number | null;
}

/** Starts a fresh process in a fresh folder, and waits until it is ready. The output goes to a file, as a log would. */
export async function startTarget(definition: Definition, options: StartOptions): Promise<Target & { child: Child }> {
  const { upstream } = options;
  const tls = definition.provider_tls === 'true' ? upstream.tls : undefined;
  if (definition.provider_tls === 'true' && tls === undefined)
    throw new Error(`${definition.title} needs TLS to the provider, which a run with containers does not offer.`);
  const { baseUrl } = tls ?? upstream;
  const folder = scratchFolder();
  // A fixed port must be free, or whatever is listening there would be measured instead of the target.
  if (options.port) await requireFree(options.port);
  const port = options.port || (await freePort());
  const values = {
    ...PATH_PLACEHOLDERS,
    port: `${port}`,
    dir: folder,
    key: KEY,
    provider: baseUrl,
    provider_address: new URL(baseUrl).host,
    provider_key: upstream.key,
    provider_model: upstream.model,
  };
  const fillAll = (map: Readonly<Record<string, string>> = {}): Record<string, string> =>
    Object.fromEntries(Object.entries(map).map(([name, text]) => [name, fill(text, values)]));
  for (const [path, content] of Object.entries(fillAll(definition.files))) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }

  const logFile = join(folder, 'output.log');
  const log = openSync(logFile, 'w');
  const output = options.discardOutput ? 'ignore' : log;
  const startedAt = performance.now();
  const command = definition.command.map((word) => fill(word, values));
  const child = new Child({
    command,
    folder,
    env: { ...(tls && { NODE_EXTRA_CA_CERTS: tls.caFile, SSL_CERT_FILE: tls.caFile }), ...fillAll(definition.env) },
    cores: options.cores,
    stdio: ['ignore', output, output],
  });
  closeSync(log);

  const started = {
    origin: `http://127.0.0.1:${port}`,
    child,
    startedAt,
    output: (): string => readFileSync(logFile, 'utf8'),
  };
  const target = await whenReady(definition, started, options.readyTimeoutMs);
  return { ...target, headers: { ...target.headers, ...fillAll(definition.headers) }, child };
}

export interface Started {
  readonly origin: string;
  readonly child: RunningInstance;
  readonly startedAt: number;
  readonly output: () => string | Promise<string>;
}

/** Waits until a target is ready, and obtains keys for its clients. A target that does not get ready is stopped. */
export async function whenReady(
  definition: AnyDefinition,
  { origin, child, startedAt, output }: Started,
  timeoutMs = READY_TIMEOUT_MS,
): Promise<Target> {
  while (!(await isReady(origin + definition.ready))) {
    if (!child.alive || performance.now() - startedAt > timeoutMs) {
      const logTail = (await output()).trim().slice(-600);
      await child.stop();
      throw new Error(`${definition.title} did not get ready. ${logTail}`);
    }
    await sleep(10);
  }
  const readyMs = performance.now() - startedAt;
  const keys = await issueKeys(definition, origin, KEY);
  const keysFile = keys.length > 1 ? join(scratchFolder(), 'keys.txt') : undefined;
  if (keysFile !== undefined) writeFileSync(keysFile, keys.join('\n'));
  return {
    baseUrl: origin + (definition.base_path ?? '/v1'),
    headers: { authorization: `Bearer ${keys[0] ?? KEY}` },
    keysFile,
    chatModel: definition.chat_model ?? 'demo',
    embedModel: definition.embed_model ?? 'demo-embed',
    child,
    readyMs,
  };
}

function isReady(url: string): Promise<boolean> {
  return new Promise((resolve) => {
    const request = get(url, { agent: false, timeout: 5000 }, (response) =>
      resolve(response.resume().statusCode === 200),
    );
    request.on('timeout', () => request.destroy()).on('error', () => resolve(false));
  });
}
