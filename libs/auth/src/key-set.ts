import { readFile } from 'node:fs/promises';
import { performance } from 'node:perf_hooks';
import { Logger } from '@nestjs/common';
import type { JwtConfig, KeySource } from '@sluice/config';
import { GatewayError } from '@sluice/core';
import { createAgent } from '@sluice/http-client';
import type { JSONWebKeySet, JWTVerifyGetKey } from 'jose';

const FRESH_MS = 10 * 60_000;
/** Tokens with unknown keys cause a fetch at most this often, however many there are. */
const COOLDOWN_MS = 5000;
const TIMEOUT_MS = 5000;
const MAX_SIZE = 2 ** 20;

const logger = new Logger('auth');

/**
 * The public keys of one issuer. The keys are fetched at first use, and the last good set is kept through an outage.
 */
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

  /** Returns the key for a token. Throws a 503 if the key is not known and the issuer's keys cannot be fetched. */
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

  /** Fetches the keys, unless a fetch is running or was tried within the cooldown. Never rejects. */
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
  // The gateway's own token is sent only to the origin that the operator configured.
  return download(url.href, source, url.origin === issuer.origin);
}

async function download(url: string, source: KeySource, sendsToken: boolean): Promise<unknown> {
  const { tokenFile } = source;
  const agent = await createAgent(source, { maxResponseSize: MAX_SIZE });
  try {
    // The token is read each time, because Kubernetes rotates it.
    const token = sendsToken && tokenFile !== undefined ? (await readFile(tokenFile, 'utf8')).trim() : undefined;
    const headers = token === undefined ? {} : { authorization: `Bearer ${token}` };
    const { origin, pathname, search } = new URL(url);
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const { statusCode, body } = await agent.request({
      method: 'GET',
      origin,
      path: pathname + search,
      headers,
      signal,
    });
    const text = await body.text();
    if (statusCode !== 200) throw new Error(`${pathname} answered ${statusCode}.`);
    return JSON.parse(text);
  } finally {
    await agent.destroy();
  }
}
