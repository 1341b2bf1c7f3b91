import { Logger } from '@nestjs/common';
import { claimAtPath, trustedClaim, verifiedEmail, type OidcConfig } from '@sluice/config';
import type { Identity } from '../sign-in/sessions';

export type Claims = Readonly<Record<string, unknown>>;

/**
 * Returns the path to a claim. A claim's name can contain dots, as a URL does, so the name is split only if no claim
 * has that exact name.
 */
function pathTo(claims: Claims, name: string): string[] {
  return claims[name] == null ? name.split('.') : [name];
}

export function claimAt(claims: Claims, name: string): unknown {
  return claimAtPath(claims, pathTo(claims, name));
}

export function toIdentity(claims: Claims, { groupsClaim, roles }: OidcConfig): Identity {
  const { values: held, hasUnverified } = trustedClaim(claims, pathTo(claims, groupsClaim));
  if (hasUnverified)
    new Logger('console').warn(
      `The claim "${groupsClaim}" gives no role, because the identity provider has not verified it.`,
    );
  // Anyone could type in a colleague's address or user name, so only a verified address identifies a person.
  const email = label(verifiedEmail(claims));
  const subject = label(claims.sub) ?? '';
  const handle = email ?? subject;
  return {
    method: 'oidc',
    person: `user:${handle}`,
    name: label(claims.name) ?? email ?? label(claims.preferred_username) ?? subject,
    groups: [...new Set(roles.map(({ group }) => group).filter((group) => held.includes(group)))],
    facts: { subject },
  };
}

/** Returns a claim as text that the database and the admin API's filters accept. */
function label(value: unknown): string | undefined {
  if (typeof value !== 'string') return undefined;
  return (
    value
      .slice(0, 255)
      .toWellFormed()
      .replace(/\p{Cc}/gu, '\ufffd')
      .trim() || undefined
  );
}
