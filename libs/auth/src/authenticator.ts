import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { Injectable } from '@nestjs/common';
import { AccountDirectory, keySettings, type CachedKey, type Team, type UserRow } from '@sluice/accounts';
import { ConfigStore, type KeyConfig } from '@sluice/config';
import { GatewayError, createAccount, forbidden, teamNameOf, type Account } from '@sluice/core';
import { JwtAccounts } from './jwt-accounts';
import { JwtVerifier, looksLikeJwt } from './jwt-verifier';
import { KeyMatcher, presentedKeys, unauthorised } from './key-matcher';
import { termsOf, type KeyTerms } from './key-terms';
import { LoginTokens, looksLikeLoginToken } from './login-tokens';
import { MasterKey } from './master-key';
import { Principal } from './principal';
import { Principals } from './principals';

interface ResolvedKey {
  readonly principal: Principal;
  readonly expiresAt: number;
}

/**
 * What is kept of a stored key between its requests. Each request builds the principal anew, because keeping it
 * would take much more memory for each cached key.
 */
interface StoredKey {
  readonly name: string;
  readonly terms: KeyTerms;
  /** Absent if the key never expires. */
  readonly expiresAt: number | undefined;
  /** The key's other accounts, which hold until the directory's generation or the user's row changes. */
  owners: readonly Account[];
  generation: number;
  user: UserRow | undefined;
}

/** Turns the credential in a request's headers into a principal: a key of any kind, a login's token or a JWT. */
@Injectable()
export class Authenticator {
  private masterKey!: KeyMatcher;
  /** Indexed by the hash of the key, so that the duration of a lookup reveals nothing about any key. */
  private declaredKeys = new Map<string, ResolvedKey>();
  /** The key ids and hashes that the config denies. Absent if there are none. */
  private denied: ReadonlySet<string> | undefined = undefined;
  private jwtVerifier: JwtVerifier | undefined = undefined;

  constructor(
    config: ConfigStore,
    masterKey: MasterKey,
    private readonly directory: AccountDirectory,
    private readonly principals: Principals,
    private readonly loginTokens: LoginTokens,
    jwtAccounts: JwtAccounts,
  ) {
    directory.declarations.subscribe(() => {
      const { keys, jwt, deniedKeys } = config.current.access;
      this.denied = deniedKeys.length === 0 ? undefined : new Set(deniedKeys);
      this.masterKey = new KeyMatcher(masterKey.current);
      this.declaredKeys = new Map(keys.map((key) => [key.hash, this.resolveDeclared(key)]));
      this.jwtVerifier = jwt.length === 0 ? undefined : new JwtVerifier(jwt, jwtAccounts, this.jwtVerifier);
    });
  }

  /**
   * Needs only the headers, so that no body is read before its sender is known. Fails with a 401, or with a 503 if
   * the key may be stored in a database that is down. Returns a promise only for a credential that is not cached.
   */
  authenticate(headers: IncomingHttpHeaders): Principal | Promise<Principal> {
    if (this.masterKey.accepts(headers)) return this.principals.master;
    return this.directory.hasUnresolvedIds ? this.identifyWithTeamId(headers) : this.identify(headers);
  }

  /** Works as `authenticate` does, but returns a failure as a rejection, which the call runner records like any other. */
  attempt(headers: IncomingHttpHeaders): Principal | Promise<Principal> {
    try {
      return this.authenticate(headers);
    } catch (thrown) {
      return Promise.reject(GatewayError.from(thrown));
    }
  }

  /** A team that has just appeared in the config must not act under an id that may belong to an earlier team. */
  private async identifyWithTeamId(headers: IncomingHttpHeaders): Promise<Principal> {
    const principal = await this.identify(headers);
    if (principal.team === undefined) return principal;
    await this.directory.resolveId(principal.team);
    return this.identify(headers);
  }

  private identify(headers: IncomingHttpHeaders): Principal | Promise<Principal> {
    const presented = presentedKeys(headers);
    if (presented.length === 0) throw this.masterKey.refusal(headers);
    const hashes = presented.map((key) => hash('sha256', key));
    const principal = this.findCached(hashes);
    if (principal !== undefined) return principal;
    const loginToken = presented.find(looksLikeLoginToken);
    if (loginToken !== undefined) return this.loginTokens.verify(loginToken);
    const token = presented.find(looksLikeJwt);
    if (token !== undefined && this.jwtVerifier !== undefined) return this.jwtVerifier.verify(token);
    return this.directory
      .fetch(hashes)
      .then(() => this.findCached(hashes) ?? Promise.reject(this.masterKey.refusal(headers)));
  }

  private findCached(hashes: readonly string[]): Principal | undefined {
    for (const digest of hashes) {
      if (this.denied?.has(digest)) throw revoked();
      const key = this.declaredKeys.get(digest) ?? this.findStored(digest);
      if (key === undefined) continue;
      if (this.denied?.has(key.principal.keyId)) throw revoked();
      if (key.expiresAt === Infinity || Date.now() < key.expiresAt) return key.principal;
      throw unauthorised('key_expired', `This key expired at ${new Date(key.expiresAt).toISOString()}.`);
    }
    return undefined;
  }

  private findStored(digest: string): ResolvedKey | undefined {
    const cached = this.directory.cached(digest);
    if (cached === undefined) return undefined;
    if (cached.isRevoked) throw revoked();
    if (digest !== cached.hash && Date.now() >= (cached.oldSecrets.find((old) => old.hash === digest)?.until ?? 0))
      throw unauthorised('key_rotated', 'This key has been replaced by a new one.');
    const user = cached.user_id === null ? undefined : this.directory.users.get(cached.user_id);
    // Without its user, the key would escape the user's policy, so it counts as not cached.
    if (cached.user_id !== null && user === undefined) return undefined;
    if (typeof cached.settings === 'string') cached.settings = readStoredKey(cached.settings);
    const key = cached.settings as StoredKey;
    if (key.generation !== this.directory.generation || key.user !== user) {
      key.owners = this.principals.accountsOf({ user, team: this.teamOf(cached) });
      [key.generation, key.user] = [this.directory.generation, user];
    }
    const accounts = [createAccount('key', cached.id, key.name, key.terms.policy), ...key.owners];
    return { principal: new Principal(cached.id, accounts, key.terms), expiresAt: key.expiresAt ?? Infinity };
  }

  private resolveDeclared(key: KeyConfig): ResolvedKey {
    const account = createAccount('key', key.name, key.name, key);
    const team = key.team && this.directory.team(key.team.name);
    const principal = this.principals.create(key.name, { key: account, team }, key);
    return { principal, expiresAt: key.expiresAt ?? Infinity };
  }

  private teamOf({ team: id }: CachedKey): Team | undefined {
    const team = id === null ? undefined : this.directory.teamWithId(id);
    // Without its team, the key would escape the team's limits.
    if (id !== null && team === undefined)
      throw forbidden('team_missing', `This key's team, "${teamNameOf(id)}", no longer exists.`);
    return team;
  }
}

function revoked(): Error {
  return unauthorised('key_revoked', 'This key has been revoked.');
}

function readStoredKey(json: string): StoredKey {
  const settings = keySettings({ settings: json });
  const expiresAt = settings.expires_at === undefined ? undefined : Date.parse(settings.expires_at);
  return { name: settings.name, terms: termsOf(settings), expiresAt, owners: [], generation: -1, user: undefined };
}
