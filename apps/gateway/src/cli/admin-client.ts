import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigError, readDotEnv, variable } from '@sluice/config';
import { localGateway } from '../local-gateway';
import { printable } from './print';

const TIMEOUT_MS = 90_000;

export type Query = Readonly<Record<string, string | boolean | undefined>>;

interface Page<Item> {
  data: Item[];
  next_cursor: string | null;
}

/** A client of a running gateway's admin API. By default it finds the gateway that `sluice` would start in this folder. */
export class AdminClient {
  private readonly url: string;
  private readonly key: string;
  /** The variable or the file that the key came from. */
  private readonly keySource: string;
  private readonly dispatcher: RequestInit['dispatcher'];

  constructor(flags: { readonly url?: string; readonly port?: string }) {
    const environment = { ...readDotEnv().variables, ...process.env };
    const setting = (name: string): string | undefined => variable(environment, name);
    const named = flags.url ?? (flags.port ? undefined : setting('SLUICE_URL'));
    const { url, dispatcher } = named === undefined ? localGateway(flags, environment) : { url: named };
    this.dispatcher = dispatcher;
    if (!/^https?:\/\/[^@]+$/i.test(url) || !URL.canParse(url))
      throw new ConfigError(["--url or SLUICE_URL: expected the gateway's address, such as http://127.0.0.1:4000"]);
    this.url = url.replace(/(?:\/admin)?(?:\/v1)?\/*$/, '');
    const file = join(setting('SLUICE_DATA_DIR') ?? '.sluice', 'master.key');
    this.keySource = ['SLUICE_ADMIN_KEY', 'SLUICE_MASTER_KEY'].find((name) => setting(name) !== undefined) ?? file;
    const key = setting(this.keySource) ?? (existsSync(file) ? readFileSync(file, 'utf8').trim() : '');
    if (!/^[ -~]+$/.test(key))
      throw new ConfigError([
        `no key was found. Set SLUICE_ADMIN_KEY or SLUICE_MASTER_KEY, or run this where ${file} is.`,
      ]);
    this.key = key;
  }

  async json<T>(method: string, path: string, query: Query = {}, body?: object): Promise<T> {
    return JSON.parse((await this.bytes(method, path, query, body)).toString()) as T;
  }

  /** Fetches every page, and returns the first page with the `data` of all of them. */
  async all<Item, T extends Page<Item> = Page<Item>>(path: string, query: Query): Promise<T> {
    const first = await this.json<T>('GET', path, { ...query, limit: '1000' });
    while (first.next_cursor !== null) {
      const page = await this.json<T>('GET', path, { ...query, limit: '1000', cursor: first.next_cursor });
      first.data.push(...page.data);
      first.next_cursor = page.next_cursor;
    }
    return first;
  }

  async bytes(method: string, path: string, query: Query, body?: object): Promise<Buffer> {
    const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
      value === undefined ? [] : [[name, `${value}`]],
    );
    let response: Response;
    let content: Buffer;
    try {
      response = await fetch(`${this.url}/admin/v1/${path}?${new URLSearchParams(given).toString()}`, {
        method,
        headers: { authorization: `Bearer ${this.key}`, 'content-type': 'application/json' },
        body: body && JSON.stringify(body),
        redirect: 'manual',
        dispatcher: this.dispatcher,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      content = Buffer.from(await response.arrayBuffer());
    } catch (error) {
      const { cause, message } = error as Error & { cause?: NodeJS.ErrnoException };
      const why = cause?.code ?? cause?.message ?? message;
      const remedy = why === 'ECONNREFUSED' ? 'Start one,' : 'Check its protocol and its certificate,';
      throw new ConfigError([
        `no gateway answered at ${this.url} (${why}). ${remedy} or name it with --url or SLUICE_URL.`,
      ]);
    }
    const isFromSluice = /^(?:application\/(?:json|yaml)|text\/csv)/.test(response.headers.get('content-type') ?? '');
    if (isFromSluice && response.ok) return content;
    const errorMessage = isFromSluice
      ? (JSON.parse(content.toString()) as { error?: { message?: string } }).error?.message
      : undefined;
    if (errorMessage === undefined)
      throw new ConfigError([
        printable(`${this.url} returned status ${response.status}, and does not appear to be Sluice.`),
      ]);
    // A data folder keeps its generated key after the gateway has been given another one.
    const hint = response.status === 401 ? ` It came from ${this.keySource}. Put a valid key in SLUICE_ADMIN_KEY.` : '';
    throw new ConfigError([printable(errorMessage + hint)]);
  }
}
