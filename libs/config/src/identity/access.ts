import type { Policy, Secret } from '@sluice/core';

export const ROLES = ['admin', 'viewer', 'team_admin'] as const;

export type Role = (typeof ROLES)[number];

export const TEAM_NAME = /^(?!\.+$)[\w.@-]{1,64}$/;
export const MAX_LIMIT = 1e12;

export interface TeamConfig extends Policy {
  readonly name: string;
  readonly weight: number;
  readonly logContent: boolean;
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
  readonly teams: readonly { readonly team: TeamConfig; readonly patterns: readonly string[] }[];
}

/** The teams, keys and JWT issuers that the config declares. */
export interface AccessConfig {
  readonly teams: readonly TeamConfig[];
  readonly keys: readonly KeyConfig[];
  readonly jwt: readonly JwtConfig[];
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
  /** The role of each group, with admins first, then team admins, then viewers. */
  readonly roles: readonly { readonly group: string; readonly role: Role; readonly team: string | null }[];
  readonly ca: string | undefined;
  readonly proxy: Secret | undefined;
}
