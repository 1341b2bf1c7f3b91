import type { Budget, Secret } from '@sluice/core';

export const ROLES = ['admin', 'viewer', 'team_admin'] as const;

export type Role = (typeof ROLES)[number];

export const TEAM_NAME = /^(?!\.+$)[\w.@-]{1,64}$/;
export const MAX_LIMIT = 1e12;

/** Each is absent if there is no such limit. */
export interface Limits {
  readonly rpm?: number;
  readonly tpm?: number;
  readonly rpd?: number;
  readonly tpd?: number;
  readonly maxConcurrent?: number;
}

/** What a key or a team may do. */
export interface Grant {
  readonly name: string;
  /** Names and patterns. Absent means all, and empty means none. */
  readonly models: readonly string[] | undefined;
  readonly limits: Limits;
  readonly budget: Budget | undefined;
  readonly blocked: boolean;
  readonly guardrails: readonly string[];
}

export interface TeamConfig extends Grant {
  /** Its share of a provider's quota, when others are waiting too. */
  readonly weight: number;
  /** Its prompts and answers are stored. */
  readonly logContent: boolean;
}

export interface KeyConfig extends Grant {
  /** The hex SHA-256 of the whole key. */
  readonly hash: string;
  /** What it may do in the admin API. */
  readonly role: Role | undefined;
  /** The providers whose raw routes it may call. */
  readonly rawProviders: readonly string[];
  readonly team: TeamConfig | undefined;
  /** In epoch milliseconds. */
  readonly expiresAt: number | undefined;
}

/** Where an issuer's public keys are. With neither a URL nor a file, its discovery document says. */
export interface KeySource {
  readonly issuer: string;
  readonly url: string | undefined;
  readonly file: string | undefined;
  /** Holds a bearer token for fetching them, as Kubernetes' API server wants. */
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
  /** In order. The first with a pattern that matches a value of the claim wins. */
  readonly teams: readonly { readonly team: TeamConfig; readonly patterns: readonly string[] }[];
}

/** Who may call, besides the master key. */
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
  /** Where browsers reach the gateway. */
  readonly origin: string;
  /** Admins first, then team admins, then viewers. */
  readonly roles: readonly { readonly group: string; readonly role: Role; readonly team: string | null }[];
  readonly ca: string | undefined;
  readonly proxy: Secret | undefined;
}
