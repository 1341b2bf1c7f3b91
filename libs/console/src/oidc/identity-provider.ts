import { performance } from 'node:perf_hooks';
import { Injectable } from '@nestjs/common';
import { verifiedEmail, type OidcConfig } from '@sluice/config';
import type { Configuration } from 'openid-client';
import { claimAt, type Claims } from './claims';
import { discover } from './discover';
import { OIDC_PATH, type Flow } from './flow';

const FRESH_MS = 10 * 60_000;
/** While the identity provider is down, discovery is tried at most this often. */
const COOLDOWN_MS = 5000;

/** The client of the OpenID provider. Nothing is loaded or fetched until somebody signs in with it. */
@Injectable()
export class IdentityProvider {
  private known: { config: OidcConfig; found: Promise<Configuration>; until: number } | undefined = undefined;

  async authorizationUrl(config: OidcConfig, flow: Flow): Promise<string> {
    const client = await import('openid-client');
    return client.buildAuthorizationUrl(await this.discovered(config), {
      redirect_uri: callbackUrl(config),
      scope: config.scopes.join(' '),
      state: flow.state,
      nonce: flow.nonce,
      code_challenge: await client.calculatePKCECodeChallenge(flow.verifier),
      code_challenge_method: 'S256',
    }).href;
  }

  /** Returns the person's claims, given the callback's query string. Rejects unless the query and the ID token are valid. */
  async claims(config: OidcConfig, flow: Flow, query: string): Promise<Claims> {
    const client = await import('openid-client');
    const server = await this.discovered(config);
    const checks = { pkceCodeVerifier: flow.verifier, expectedState: flow.state, expectedNonce: flow.nonce };
    const tokens = await client.authorizationCodeGrant(server, new URL(callbackUrl(config) + query), checks);
    const claims = tokens.claims();
    if (claims === undefined) throw new Error('There is no ID token.');
    const isComplete = claimAt(claims, config.groupsClaim) !== undefined && hasVerdict(claims);
    if (isComplete || server.serverMetadata().userinfo_endpoint === undefined) return claims;
    const info = await client.fetchUserInfo(server, tokens.access_token, claims.sub);
    // Whether an address is verified can be said only by a source that gave that same address.
    const sources: Claims[] = [claims, info];
    const email = claims.email ?? info.email;
    const verdicts = sources.filter((source) => source.email === email && hasVerdict(source));
    const isVerified = verdicts[0] !== undefined && verifiedEmail(verdicts[0]) !== undefined;
    return { ...info, ...claims, email_verified: isVerified };
  }

  private discovered(config: OidcConfig): Promise<Configuration> {
    if (this.known?.config === config && performance.now() < this.known.until) return this.known.found;
    const known = (this.known = { config, found: discover(config), until: performance.now() + FRESH_MS });
    known.found.catch(() => (known.until = performance.now() + COOLDOWN_MS));
    return known.found;
  }
}

/** True if the claims have an address, and say whether it is verified. */
function hasVerdict({ email, email_verified, xms_edov }: Claims): boolean {
  return email !== undefined && (email_verified ?? xms_edov) != null;
}

function callbackUrl({ origin }: OidcConfig): string {
  return `${origin}${OIDC_PATH}/callback`;
}
