import { createHash } from 'node:crypto';
import { Agent } from 'node:https';
import type { Secret } from '@sluice/core';
import { tlsTrusting } from './trusted-cas';

export interface SigV4Options {
  readonly region: string | undefined;
  readonly ca: string | undefined;
  readonly aws: {
    readonly accessKeyId?: Secret;
    readonly secretAccessKey?: Secret;
    readonly sessionToken?: Secret;
    readonly profile?: string;
    readonly roleArn?: string;
    readonly externalId?: Secret;
  };
}

/** Returns the headers that authenticate a request. */
export type SigV4Signer = (url: URL, body: readonly Buffer[], method: string) => Promise<Record<string, string>>;

interface Keys {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
  readonly expiration?: Date;
}

/** Temporary keys are replaced this long before they expire. */
const RENEW_BEFORE_MS = 5 * 60_000;

/** Signs with SigV4, using the configured keys or else AWS's default chain. Assumes the role if one is set. */
export async function sigV4Signer(service: 'bedrock' | 's3', config: SigV4Options): Promise<SigV4Signer> {
  const [{ SignatureV4 }, { Sha256 }] = await Promise.all([
    import('@smithy/signature-v4'),
    import('@smithy/core/checksum'),
  ]);
  const region = config.region as string;
  const credentials = await keySource(config);
  // S3 alone signs the path as it is sent, without escaping it a second time.
  const signer = new SignatureV4({ service, region, credentials, sha256: Sha256, uriEscapePath: service !== 's3' });
  return async (url, body, method) => {
    const digest = createHash('sha256');
    for (const piece of body) digest.update(piece);
    const { headers } = await signer.sign({
      method,
      protocol: url.protocol,
      hostname: url.hostname,
      path: url.pathname,
      query: Object.fromEntries(url.searchParams),
      headers: { host: url.host, 'x-amz-content-sha256': digest.digest('hex') },
    });
    // The connection pool writes `host` itself.
    delete headers.host;
    return headers;
  };
}

async function keySource({ aws, region, ca }: SigV4Options): Promise<() => Promise<Keys>> {
  const { accessKeyId, secretAccessKey, sessionToken, profile, roleArn, externalId } = aws;
  const fixed = accessKeyId &&
    secretAccessKey && {
      accessKeyId: accessKeyId.reveal(),
      secretAccessKey: secretAccessKey.reveal(),
      sessionToken: sessionToken?.reveal(),
    };
  if (fixed !== undefined && roleArn === undefined) return () => Promise.resolve(fixed);
  const { fromNodeProviderChain, fromTemporaryCredentials } = await import('@aws-sdk/credential-providers');
  const requestHandler = ca === undefined ? undefined : { httpsAgent: new Agent(tlsTrusting(ca)) };
  const clientConfig = { region, ...(requestHandler && { requestHandler }) };
  const masterCredentials = fixed ?? fromNodeProviderChain({ profile, clientConfig });
  if (roleArn === undefined) return masterCredentials as () => Promise<Keys>;
  const params = { RoleArn: roleArn, RoleSessionName: 'sluice', ExternalId: externalId?.reveal() };
  return cachedUntilExpiry(fromTemporaryCredentials({ masterCredentials, params, clientConfig }));
}

/** Caches an assumed role's keys until they expire. The SDK would otherwise assume the role again for every request. */
function cachedUntilExpiry(fetchKeys: () => Promise<Keys>): () => Promise<Keys> {
  let current: Keys | undefined;
  let pending: Promise<Keys> | undefined;
  return async () => {
    const left = current === undefined ? 0 : (current.expiration?.getTime() ?? Infinity) - Date.now();
    if (current !== undefined && left > RENEW_BEFORE_MS) return current;
    pending ??= fetchKeys()
      .then((keys) => (current = keys))
      .finally(() => (pending = undefined));
    if (current === undefined || left < RENEW_BEFORE_MS / 10) return pending;
    // Keys that still work are used while the new ones are fetched, and if that fails.
    pending.catch(() => undefined);
    return current;
  };
}
