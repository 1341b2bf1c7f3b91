import { Controller, Get, HttpCode, Logger, Query, Res, UsePipes } from '@nestjs/common';
import { InputPipe } from '@sluice/admin';
import { Access } from '@sluice/auth';
import { ConfigStore, type OidcConfig } from '@sluice/config';
import { GatewayError, forbidden } from '@sluice/core';
import type { FastifyReply } from 'fastify';
import { Cookies } from '../sign-in/cookies';
import { Sessions } from '../sign-in/sessions';
import { hasGroupOverage, toIdentity } from './claims';
import { FLOW_COOKIE, FLOW_MS, Flow, OIDC_PATH } from './flow';
import { IdentityProvider, type Authentication } from './identity-provider';
import { OidcStart } from './oidc.dto';
import { SignInUsers } from './sign-in-users';

const REFUSALS = [
  'no_access',
  'team_missing',
  'team_blocked',
  'group_overage',
  'user_stopped',
  'account_conflict',
  'unverified_email',
] as const;

/**
 * The failure codes, each of which has a message in the console. The identity provider's own message is only logged,
 * since a crafted link could forge it.
 */
type Failure = 'unavailable' | 'expired' | 'refused' | (typeof REFUSALS)[number];

const logger = new Logger('console');

@Controller(OIDC_PATH)
@UsePipes(InputPipe)
export class OidcController {
  constructor(
    private readonly provider: IdentityProvider,
    private readonly sessions: Sessions,
    private readonly users: SignInUsers,
    private readonly cookies: Cookies,
    private readonly config: ConfigStore,
  ) {}

  /** Redirect a browser to the identity provider */
  @Get()
  @Access('open')
  @HttpCode(303)
  async start(@Query() query: OidcStart, @Res({ passthrough: true }) reply: FastifyReply): Promise<void> {
    const oidc = this.configured();
    const flow = new Flow(query.next);
    try {
      redirect(reply, await this.provider.authorizationUrl(oidc, flow));
      this.cookies.write(reply, FLOW_COOKIE, flow.cookie, FLOW_MS);
    } catch (error) {
      fail(reply, flow, 'unavailable', error);
    }
  }

  /** Handle the identity provider's callback */
  @Get('callback')
  @Access('open')
  @HttpCode(303)
  async finish(@Res({ passthrough: true }) reply: FastifyReply): Promise<void> {
    const oidc = this.configured();
    const cookie = this.cookies.read(reply.request, FLOW_COOKIE);
    if (cookie === undefined)
      return fail(reply, new Flow(undefined), 'expired', new Error('The browser has no sign-in under way.'));
    const flow = Flow.fromCookie(cookie);
    this.cookies.clear(reply, FLOW_COOKIE);
    let authentication: Authentication | undefined;
    try {
      authentication = await this.provider.authenticate(oidc, flow, /\?.*/.exec(reply.request.url)?.[0] ?? '');
      await this.signIn(reply, oidc, authentication);
      redirect(reply, flow.next);
    } catch (error) {
      fail(reply, flow, failureOf(error, authentication), error);
    }
  }

  private async signIn(
    reply: FastifyReply,
    oidc: OidcConfig,
    { claims, areGroupsKnown }: Authentication,
  ): Promise<void> {
    if (hasGroupOverage(claims, oidc))
      throw forbidden(
        'group_overage',
        'The person is in too many groups for the provider to list them. Have it send only the groups that are assigned to this application.',
      );
    const identity = toIdentity(claims, oidc);
    await this.sessions.begin(reply, identity, await this.users.provision(oidc, identity, areGroupsKnown));
  }

  private configured(): OidcConfig {
    const { oidc } = this.config.current;
    if (oidc !== undefined) return oidc;
    const message = 'Single sign-on is not set up. It needs SLUICE_OIDC_ISSUER.';
    throw new GatewayError({ kind: 'request', status: 404, code: 'oidc_not_configured', message });
  }
}

function failureOf(error: unknown, authentication: Authentication | undefined): Failure {
  if (!(error instanceof GatewayError)) return 'refused';
  const refusal = REFUSALS.find((code) => code === error.code);
  const isForLackOfClaims = refusal === 'no_access' || refusal === 'unverified_email';
  return refusal === undefined || (isForLackOfClaims && authentication?.hasUserInfoFailed) ? 'unavailable' : refusal;
}

function redirect(reply: FastifyReply, location: string): void {
  reply.headers({ location, 'cache-control': 'no-store' });
}

function fail(reply: FastifyReply, { next }: Flow, failure: Failure, thrown: unknown): void {
  const { message, error, cause } = thrown as Error & { error?: string; cause?: Partial<Error> };
  const reason = [message, error, cause?.message].filter(Boolean).join(': ');
  logger.warn(`Single sign-on failed: ${reason.replace(/\p{Cc}/gu, ' ').slice(0, 500)}`);
  redirect(reply, `${next.split('#')[0]}${next.includes('?') ? '&' : '?'}sign_in_error=${failure}`);
}
