import type { OidcConfig } from './access';
import { groupRoles } from './groups';
import { networkFor, type NetworkContext } from '../network/network-context';
import type { Settings } from '../settings/settings';

export function readOidc(settings: Settings, context: NetworkContext, problems: string[]): OidcConfig | undefined {
  const {
    oidcIssuer: issuer,
    oidcClientId: clientId,
    oidcClientSecret: clientSecret,
    consoleOrigin: origin,
  } = settings;
  const roles = groupRoles(settings);
  // SCIM uses the groups of teams even without single sign-on.
  const needsSignIn = roles.some(({ team }) => team === null || settings.scimToken === undefined);
  if ((issuer ?? clientId ?? clientSecret) === undefined && !needsSignIn) return undefined;
  const needed = { SLUICE_OIDC_ISSUER: issuer, SLUICE_OIDC_CLIENT_ID: clientId, SLUICE_CONSOLE_ORIGIN: origin };
  for (const [name, value] of Object.entries(needed))
    if (value === undefined) problems.push(`${name}: missing; it is required for single sign-on`);
  if (roles.length === 0)
    problems.push(
      'SLUICE_OIDC_ADMIN_GROUPS: missing; single sign-on needs it, SLUICE_OIDC_TEAM_ADMIN_GROUPS, SLUICE_OIDC_VIEWER_GROUPS, SLUICE_OIDC_TEAM_GROUPS or SLUICE_OIDC_MEMBER_GROUPS',
    );
  if (issuer === undefined || clientId === undefined || origin === undefined) return undefined;
  const url = new URL(issuer);
  if (url.protocol === 'http:' && !/^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(url.hostname))
    problems.push('SLUICE_OIDC_ISSUER: expected https, unless it is on this machine');
  if (url.pathname.includes('/.well-known/') || url.search !== '')
    problems.push('SLUICE_OIDC_ISSUER: expected the issuer itself, with no /.well-known/ and no query');
  return {
    issuer,
    clientId,
    clientSecret,
    scopes: [...new Set(['openid', ...settings.oidcScopes])],
    groupsClaim: settings.oidcGroupsClaim,
    origin,
    roles,
    ...networkFor(issuer, context),
  };
}
