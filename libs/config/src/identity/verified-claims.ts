type Claims = Readonly<Record<string, unknown>>;

/**
 * Matches a claim that holds an email address or a phone number. OpenID Connect pairs each with a `_verified` claim.
 */
const CONTACT = /(?:^|[/:_.-])(?:e?mail(?:s|_?address)?|phone_number)$/i;

/** Matches OpenID Connect's profile claims, which users can usually edit themselves. */
const PROFILE = /^(?:preferred_username|nickname|(?:given_|middle_|family_)?name|profile|picture|website)$/;

const GOOGLE = /^(?:https:\/\/)?accounts\.google\.com\/?$/i;

/** Returns the value at a path of nested claims, or `undefined` if there is none. */
export function claimAtPath(claims: Claims, path: readonly string[]): unknown {
  return path.reduce<unknown>((value, key) => (Object(value) as Claims)[key], claims);
}

/**
 * Returns a token's email address, if its issuer says that it is verified. Microsoft Entra ID says so in `xms_edov`.
 */
export function verifiedEmail({ email, email_verified: isVerified, xms_edov: isOwned }: Claims): string | undefined {
  return typeof email === 'string' && isTrue(isVerified ?? isOwned) ? email : undefined;
}

/**
 * Returns the verified address in lower case, if it may identify a user. Anybody who once received mail at an address
 * can have a personal Google account under it, so Google's word counts only for Gmail and for a Workspace's domain.
 */
export function ownedEmail(claims: Claims, issuer: string): string | undefined {
  const email = verifiedEmail(claims)?.trim().normalize().toLowerCase();
  if (email === undefined || !isEmail(email)) return undefined;
  return GOOGLE.test(issuer) && typeof claims.hd !== 'string' && !email.endsWith('@gmail.com') ? undefined : email;
}

/** Returns the domain that a person verifiably belongs to. Google names it in `hd`, and in no other way. */
export function ownedDomain(claims: Claims, issuer: string): string | undefined {
  const email = ownedEmail(claims, issuer);
  if (email !== undefined && typeof claims.hd === 'string') return claims.hd.toLowerCase();
  return GOOGLE.test(issuer) ? undefined : email?.split('@')[1];
}

export function isEmail(text: string): boolean {
  return /^[^\s@\p{C}<>,;]{1,64}@[^\s@\p{C}<>,;]{1,255}$/u.test(text);
}

/**
 * Returns the values of the claim at `path` that a role or a team may depend on. A value that the user could have
 * entered counts only if the issuer has verified it. `hasUnverified` is true if any value was left out.
 */
export function trustedClaim(claims: Claims, path: readonly string[]): { values: string[]; hasUnverified: boolean } {
  const name = path.at(-1) ?? '';
  const parent = Object(claimAtPath(claims, path.slice(0, -1))) as Claims;
  const all = [parent[name]].flat().filter((value) => typeof value === 'string');
  const isSelfAsserted = CONTACT.test(name) || (path.length === 1 && PROFILE.test(name));
  const isTrusted = !isSelfAsserted || isTrue(parent[`${name}_verified`]);
  const values = isTrusted ? all : all.filter((value) => value === verifiedEmail(claims));
  return { values, hasUnverified: values.length < all.length };
}

/** Amazon Cognito and Apple send these flags as text. */
function isTrue(flag: unknown): boolean {
  return flag === true || flag === 'true';
}
