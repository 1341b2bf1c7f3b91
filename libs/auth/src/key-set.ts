import { readFile } from 'node:fs/promises';
import { performance } from 'node:perf_hooks';
import { Logger } from '@nestjs/common';
import { tlsTrusting, type JwtConfig, type KeySource } from '@sluice/config';
import { GatewayError } from '@sluice/core';
import type { JSONWebKeySet, JWTVerifyGetKey } from 'jose';
import { Agent, ProxyAgent, request } from 'undici';

const FRESH_MS = 10 * 60_000;
/** Tokens with unknown keys cause a fetch at most this often, however many there are. */
const COOLDOWN_MS = 5000;
const TIMEOUT_MS = 5000;
const MAX_SIZE = 2 ** 20;

const logger = new Logger('auth');

/** One issuer's public keys. They are fetched at first use, and the last good ones outlast its outages. */
export class KeySet {
  private lookUp: JWTVerifyGetKey | undefined;
  private fetchedAt = -Infinity;
  private triedAt = -Infinity;
  private failed = false;
  private fetching: Promise<void> | undefined = undefined;

  constructor(
    private readonly config: JwtConfig,
    previous: KeySet | undefined,
  ) {
    const [now, before] = [config.keys, previous?.config.keys];
    this.lookUp = now.url === before?.url && now.file === before?.file ? previous?.lookUp : undefined;
  }

  /** Throws a 503 if the key may well exist and cannot be fetched. */
  async find(...token: Parameters<JWTVerifyGetKey>): Promise<Awaited<ReturnType<JWTVerifyGetKey>>> {
    if (performance.now() - this.fetchedAt > FRESH_MS) void this.refresh();
    try {
      if (this.lookUp !== undefined) return await this.lookUp(...token);
    } catch (error) {
      if ((error as { code?: string }).code !== 'ERR_JWKS_NO_MATCHING_KEY') throw error;
    }
    await this.refresh();
    if (!this.failed && this.lookUp !== undefined) return this.lookUp(...token);
    const message = `The keys of the token's issuer, "${this.config.name}", could not be fetched.`;
    throw new GatewayError({
      kind: 'gateway',
      status: 503,
      code: 'issuer_unavailable',
      message,
      retryAfterMs: COOLDOWN_MS,
    });
  }

  /** Never rejects. */
  private refresh(): Promise<void> {
    if (this.fetching !== undefined || performance.now() - this.triedAt < COOLDOWN_MS)
      return this.fetching ?? Promise.resolve();
    this.triedAt = performance.now();
    return (this.fetching = this.fetch().finally(() => (this.fetching = undefined)));
  }

  private async fetch(): Promise<void> {
    try {
      const [{ createLocalJWKSet }, keys] = await Promise.all([import('jose'), readKeys(this.config.keys)]);
      this.lookUp = createLocalJWKSet(keys as JSONWebKeySet);
      this.fetchedAt = performance.now();
      this.failed = false;
    } catch (error) {
      this.failed = true;
      const cause = error instanceof SyntaxError ? 'They are not JSON.' : (error as Error).message;
      logger.warn(`The keys of the JWT issuer "${this.config.name}" could not be read. ${cause}`);
    }
  }
}

async function readKeys(source: KeySource): Promise<unknown> {
  if (source.file !== undefined) return JSON.parse(await readFile(source.file, 'utf8'));
  if (source.url !== undefined) return download(source.url, source, true);
  const discovered = await download(
    `${source.issuer.replace(/\/$/, '')}/.well-known/openid-configuration`,
    source,
    true,
  );
  const url = new URL(String((discovered as { jwks_uri?: unknown }).jwks_uri));
  const issuer = new URL(source.issuer);
  if (url.protocol !== 'https:' && url.protocol !== issuer.protocol) throw new Error('Its jwks_uri is not https.');
  // The gateway's own token goes only where the operator pointed it.
  return download(url.href, source, url.origin === issuer.origin);
}

async function download(url: string, { ca, proxy, tokenFile }: KeySource, sendsToken: boolean): Promise<unknown> {
  const tls = tlsTrusting(ca);
  const dispatcher =
    proxy === undefined
      ? new Agent({ connect: tls, maxResponseSize: MAX_SIZE })
      : new ProxyAgent({ uri: proxy.reveal(), requestTls: tls, proxyTls: tls, maxResponseSize: MAX_SIZE });
  try {
    // Read each time, since Kubernetes replaces it.
    const token = sendsToken && tokenFile !== undefined ? (await readFile(tokenFile, 'utf8')).trim() : undefined;
    const headers = token === undefined ? {} : { authorization: `Bearer ${token}` };
    const { statusCode, body } = await request(url, { dispatcher, headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
    const text = await body.text();
    if (statusCode !== 200) throw new Error(`${new URL(url).pathname} answered ${statusCode}.`);
    return JSON.parse(text);
  } finally {
    await dispatcher.destroy();
  }
}
