import { performance } from 'node:perf_hooks';
import { Injectable, Logger } from '@nestjs/common';
import { isImpliedGroup, verifiedEmail, type GroupRole, type OidcConfig } from '@sluice/config';
import type { Configuration } from 'openid-client';
import { claimAt, type Claims } from './claims';
import { discover } from './discover';
import { OIDC_PATH, type Flow } from './flow';

const DISCOVERY_TTL_MS = 10 * 60_000;
/** While the identity provider is down, discovery is tried at most this often. */
const COOLDOWN_MS = 5000;

export interface Authentication {
  readonly claims: Claims;
  /** False if the person's teams depend on claims that only the user info endpoint could have given. */
  readonly areGroupsKnown: boolean;
  readonly hasUserInfoFailed: boolean;
}

/** The client of the OpenID provider. Nothing is loaded or fetched until somebody signs in with it. */
@Injectable()
export class IdentityProvider {
  private cached: { config: OidcConfig; found: Promise<Configuration>; until: number } | undefined = undefined;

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
  async authenticate(config: OidcConfig, flow: Flow, query: string): Promise<Authentication> {
    const client = await import('openid-client');
    const server = await this.discovered(config);
    const checks = { pkceCodeVerifier: flow.verifier, expectedState: flow.state, expectedNonce: flow.nonce };
    const tokens = await client.authorizationCodeGrant(server, new URL(callbackUrl(config) + query), checks);
    const claims = tokens.claims();
    if (claims === undefined) throw new Error('There is no ID token.');
    const hasGroups = claimAt(claims, config.groupsClaim) !== undefined;
    const lacksClaimFor = ({ group }: GroupRole): boolean =>
      isImpliedGroup(group) ? !statesVerification(claims) : !hasGroups;
    const areGroupsKnown = !config.roles.some((role) => role.team !== null && lacksClaimFor(role));
    const isComplete = statesVerification(claims) && !config.roles.some(lacksClaimFor);
    if (isComplete || server.serverMetadata().userinfo_endpoint === undefined)
      return { claims, areGroupsKnown, hasUserInfoFailed: false };
    const info = await client.fetchUserInfo(server, tokens.access_token, claims.sub).catch((error: Error) => {
      new Logger('console').warn(`The user info endpoint failed, so only the ID token is used: ${error.message}`);
    });
    if (info === undefined) return { claims, areGroupsKnown, hasUserInfoFailed: true };
    // A source's `email_verified` counts only if that source also gave the same address.
    const sources: Claims[] = [claims, info];
    const email = claims.email ?? info.email;
    const statements = sources.filter((source) => source.email === email && statesVerification(source));
    const isVerified = statements[0] !== undefined && verifiedEmail(statements[0]) !== undefined;
    return {
      claims: { ...info, ...claims, email_verified: isVerified },
      areGroupsKnown: true,
      hasUserInfoFailed: false,
    };
  }

  private discovered(config: OidcConfig): Promise<Configuration> {
    if (this.cached?.config === config && performance.now() < this.cached.until) return this.cached.found;
    const cached = (this.cached = { config, found: discover(config), until: performance.now() + DISCOVERY_TTL_MS });
    cached.found.catch(() => (cached.until = performance.now() + COOLDOWN_MS));
    return cached.found;
  }
}

/** True if the claims have an address, and say whether it is verified. */
function statesVerification({ email, email_verified, xms_edov }: Claims): boolean {
  return email !== undefined && (email_verified ?? xms_edov) != null;
}

function callbackUrl({ origin }: OidcConfig): string {
  return `${origin}${OIDC_PATH}/callback`;
}
