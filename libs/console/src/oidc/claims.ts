import { hash } from 'node:crypto';
import { Logger } from '@nestjs/common';
import {
  claimAtPath,
  isImpliedGroup,
  ownedDomain,
  ownedEmail,
  trustedClaim,
  verifiedEmail,
  type OidcConfig,
} from '@sluice/config';
import type { Identity } from '../sign-in/sessions';

export type Claims = Readonly<Record<string, unknown>>;

export interface OidcIdentity extends Identity {
  readonly subject: string;
  /** The person's address, if it is verified well enough to link them to a user. */
  readonly email: string | undefined;
}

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

/** True if the provider left the groups out because there are too many, as Microsoft Entra ID does beyond 200. */
export function hasGroupOverage(claims: Claims, { groupsClaim, roles }: OidcConfig): boolean {
  if (claimAt(claims, groupsClaim) !== undefined || roles.every(({ group }) => isImpliedGroup(group))) return false;
  const isFlagged = groupsClaim === 'groups' && (claims.hasgroups === true || claims.hasgroups === 'true');
  return isFlagged || claimAtPath(claims, ['_claim_names', groupsClaim]) !== undefined;
}

export function toIdentity(claims: Claims, { issuer, groupsClaim, roles }: OidcConfig): OidcIdentity {
  const { values, hasUnverified } = trustedClaim(claims, pathTo(claims, groupsClaim));
  if (hasUnverified)
    new Logger('console').warn(
      `The claim "${groupsClaim}" gives no role, because the identity provider has not verified it.`,
    );
  // Anyone could type in a colleague's address or user name, so only a verified address identifies a person.
  const [email, domain] = [ownedEmail(claims, issuer), ownedDomain(claims, issuer)];
  const held = values.filter((group) => !isImpliedGroup(group));
  if (email !== undefined) held.push(`email:${email}`);
  if (domain !== undefined) held.push(`domain:${domain}`);
  const shownEmail = label(verifiedEmail(claims));
  const subject = label(claims.sub) ?? '';
  return {
    method: 'oidc',
    person: `user:${shownEmail ?? subject}`,
    name: label(claims.name) ?? shownEmail ?? label(claims.preferred_username) ?? subject,
    groups: [...new Set(roles.map(({ group }) => group).filter((group) => held.includes(group)))],
    facts: { subject },
    // A subject that `label` has changed could be mistaken for another.
    subject: subject === claims.sub ? subject : `#${hash('sha256', JSON.stringify(claims.sub))}`,
    email,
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
