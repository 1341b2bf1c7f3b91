import { hash } from 'node:crypto';
import type { JwtConfig } from '@sluice/config';
import { GatewayError } from '@sluice/core';
import type { JWTPayload } from 'jose';
import { LRUCache } from 'lru-cache';
import type { Principal } from './principal';
import type { JwtAccounts, JwtGrant } from './jwt-accounts';
import { unauthorised } from './key-matcher';
import { KeySet } from './key-set';

/** Only asymmetric algorithms are allowed, so that a public key cannot be used as a shared secret. */
const ALGORITHMS = [
  'RS256',
  'RS384',
  'RS512',
  'PS256',
  'PS384',
  'PS512',
  'ES256',
  'ES384',
  'ES512',
  'EdDSA',
  'Ed25519',
];
const CLOCK_TOLERANCE_S = 30;
const MAX_CACHED_TOKENS = 10_000;
/** A token is verified again after this time, so that it stops working once its signing key is withdrawn. */
const CACHE_TTL_MS = 5 * 60_000;

export function looksLikeJwt(text: string): boolean {
  return /^eyJ[\w-]+\.[\w-]+\.[\w-]*$/.test(text);
}

/** Turns JWTs into principals. A verifier serves one snapshot of the config. */
export class JwtVerifier {
  private readonly issuers: ReadonlyMap<string, { config: JwtConfig; keys: KeySet }>;
  private readonly verified = new LRUCache<string, JwtGrant>({ max: MAX_CACHED_TOKENS });

  /** Public keys are kept from `previous`, so that a reload during an issuer's outage locks nobody out. */
  constructor(
    configs: readonly JwtConfig[],
    private readonly accounts: JwtAccounts,
    previous: JwtVerifier | undefined,
  ) {
    this.issuers = new Map(
      configs.map((config) => [
        config.keys.issuer,
        { config, keys: new KeySet(config, previous?.issuers.get(config.keys.issuer)?.keys) },
      ]),
    );
  }

  verify(token: string): Principal | Promise<Principal> {
    const digest = hash('sha256', token);
    const grant = this.verified.get(digest);
    if (grant !== undefined && this.accounts.isCurrent(grant)) return this.accounts.principalOf(grant);
    return this.verifyUncached(token, digest);
  }

  private async verifyUncached(token: string, digest: string): Promise<Principal> {
    const { payload, config } = await this.checkToken(token);
    const grant = await this.accounts.grant(payload, config);
    const ttl = Math.min(Math.floor((payload.exp as number) * 1000 - Date.now()), CACHE_TTL_MS);
    if (ttl > 0) this.verified.set(digest, grant, { ttl });
    return this.accounts.principalOf(grant);
  }

  private async checkToken(token: string): Promise<{ payload: JWTPayload; config: JwtConfig }> {
    const jose = await import('jose');
    try {
      const issuer = this.issuers.get(jose.decodeJwt(token).iss ?? '');
      if (issuer === undefined)
        throw unauthorised('invalid_token', 'The token comes from an issuer that is not configured.');
      const { config, keys } = issuer;
      const { payload } = await jose.jwtVerify(token, (header, input) => keys.find(header, input), {
        issuer: config.keys.issuer,
        audience: [...config.audience],
        algorithms: ALGORITHMS,
        requiredClaims: ['exp'],
        clockTolerance: CLOCK_TOLERANCE_S,
      });
      return { payload, config };
    } catch (error) {
      if (error instanceof GatewayError) throw error;
      const { code, claim } = error as { code?: string; claim?: string };
      if (code === 'ERR_JWT_EXPIRED') throw unauthorised('token_expired', 'The token has expired.');
      const reason =
        code === 'ERR_JWT_CLAIM_VALIDATION_FAILED'
          ? `Its "${claim}" is missing or not accepted.`
          : 'Its form or its signature is wrong.';
      throw unauthorised('invalid_token', `The token is not valid. ${reason}`);
    }
  }
}
