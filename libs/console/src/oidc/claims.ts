import type { OidcConfig } from '@sluice/config';
import type { Visitor } from '../sign-in/sign-ins';

export type Claims = Readonly<Record<string, unknown>>;

/** A claim's name can itself have dots, as a URL does, so it is a path only if there is no such claim. */
export function claimAt(claims: Claims, name: string): unknown {
  const inside = (value: unknown, key: string): unknown => (Object(value) as Claims)[key];
  return claims[name] ?? name.split('.').reduce(inside, claims);
}

export function toVisitor(claims: Claims, { groupsClaim, roles }: OidcConfig): Visitor {
  const held: unknown[] = [claimAt(claims, groupsClaim)].flat();
  // Anyone could type in a colleague's address.
  const email = String(claims.email_verified) === 'false' ? undefined : label(claims.email);
  const subject = label(claims.sub) ?? '';
  // So could they a user name.
  const handle = email ?? subject;
  return {
    method: 'oidc',
    person: `user:${handle}`,
    name: label(claims.name) ?? email ?? label(claims.preferred_username) ?? subject,
    groups: [...new Set(roles.map(({ group }) => group).filter((group) => held.includes(group)))],
    facts: { subject },
  };
}

/** As the database and the admin API's filters can take it. */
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
