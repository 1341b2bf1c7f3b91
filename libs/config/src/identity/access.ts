import type { Period, Policy, Secret } from '@sluice/core';

export const ROLES = ['admin', 'viewer', 'team_admin'] as const;

export type Role = (typeof ROLES)[number];

/** A person who has signed in can also be a `member`, who sees and manages only what is their own. A key cannot. */
export type SessionRole = Role | 'member';

export const SESSION_ROLES: readonly SessionRole[] = [...ROLES, 'member'];

export const TEAM_NAME = /^(?!\.+$)[\w.@-]{1,64}$/;
/** A tag as requests can carry it: with no comma, no control character and no space at either end. */
export const TAG_NAME = /^(?!\s)[^,\p{Cc}\p{Cs}]{1,64}(?<!\s)$/u;
export const MAX_LIMIT = 1e12;

export const RATE_NAMES = ['rpm', 'tpm', 'rpd', 'tpd', 'max_concurrent'] as const;

type RateName = (typeof RATE_NAMES)[number];

/** The budget and the limits that an account gets where it has none of its own. */
export interface AccountDefaults extends Readonly<Partial<Record<RateName, number>>> {
  readonly budget?: { readonly usd: number; readonly period: Period };
}

export interface OrganizationConfig extends Policy {
  readonly userDefaults: AccountDefaults | undefined;
  /** The limits on the keys that members create for themselves. */
  readonly memberKeys: { readonly max: number; readonly maxDays: number };
  readonly customerDefaults: AccountDefaults | undefined;
}

/** The kinds of account that are known only by a name. The organization's name is `ORGANIZATION_ID`. */
export type NamedKind = 'organization' | 'tag' | 'provider';

/** The organization, a tag or a provider budget, with its validated fields. */
export interface NamedAccountConfig {
  readonly kind: NamedKind;
  readonly name: string;
  readonly settings: object;
}

export interface TeamConfig extends Policy {
  readonly name: string;
  readonly weight: number;
  readonly logContent: boolean;
  readonly memberDefaults: AccountDefaults | undefined;
  readonly customerDefaults: AccountDefaults | undefined;
}

export interface KeyConfig extends Policy {
  readonly name: string;
  /** The hex SHA-256 of the whole key. */
  readonly hash: string;
  /** The key's role in the admin API. */
  readonly role: Role | undefined;
  /** The providers whose raw routes the key may call. */
  readonly rawProviders: readonly string[];
  readonly team: TeamConfig | undefined;
  /** The expiry time, in epoch milliseconds. */
  readonly expiresAt: number | undefined;
}

/** Where to find an issuer's public keys. Without a URL or a file, the issuer's discovery document is used. */
export interface KeySource {
  readonly issuer: string;
  readonly url: string | undefined;
  readonly file: string | undefined;
  /** A file with a bearer token for fetching the keys, which the Kubernetes API server requires. */
  readonly tokenFile: string | undefined;
  readonly ca: string | undefined;
  readonly proxy: Secret | undefined;
}

export interface JwtConfig {
  readonly name: string;
  readonly keys: KeySource;
  readonly audience: readonly string[];
  /** The path to the claim that decides the team. */
  readonly claim: readonly string[];
  /** A token belongs to the first of these teams that has a pattern matching a value of the claim. */
  readonly teams: readonly { readonly team: string; readonly patterns: readonly string[] }[];
  /** What identifies the token's user, if tokens belong to users. */
  readonly user: 'subject' | 'email' | undefined;
}

/** The accounts and JWT issuers that the config declares. */
export interface AccessConfig {
  readonly named: readonly NamedAccountConfig[];
  readonly teams: readonly TeamConfig[];
  readonly keys: readonly KeyConfig[];
  readonly jwt: readonly JwtConfig[];
  /** The ids of keys, and the hex SHA-256 of secrets, that are refused whatever the database says. */
  readonly deniedKeys: readonly string[];
}

/** The role that one of the identity provider's groups gives. With a team, the group's people also belong to that team. */
export interface GroupRole {
  readonly group: string;
  readonly role: SessionRole;
  readonly team: string | null;
}

/** Single sign-on to the console. */
export interface OidcConfig {
  readonly issuer: string;
  readonly clientId: string;
  readonly clientSecret: Secret | undefined;
  readonly scopes: readonly string[];
  readonly groupsClaim: string;
  /** The origin at which browsers reach the gateway. */
  readonly origin: string;
  /** The role of each group, with admins first, then team admins, viewers and members. */
  readonly roles: readonly GroupRole[];
  readonly ca: string | undefined;
  readonly proxy: Secret | undefined;
}
