import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { Injectable } from '@nestjs/common';
import { ConfigStore, type TeamConfig } from '@sluice/config';
import { teamNameOf } from '@sluice/core';
import { Principal, forbidden } from './principal';
import { Directory } from './directory';
import { JwtVerifier, looksLikeJwt } from './jwt-verifier';
import type { CachedKey } from './key-cache';
import { KeyMatcher, presentedKeys, unauthorised } from './key-matcher';
import { MasterKey } from './master-key';
import { oldSecrets } from './old-secrets';
import { keySettings, toGrant, type Team } from './stored';

interface KnownKey {
  readonly caller: Principal;
  readonly expiresAt: number;
}

@Injectable()
export class Authenticator {
  private master!: KeyMatcher;
  /** By the hash of the key, so that the time a lookup takes says nothing about any key. */
  private declared = new Map<string, KnownKey>();
  private tokens: JwtVerifier | undefined = undefined;
  private readonly vouched = new WeakMap<IncomingHttpHeaders, Principal>();

  constructor(
    config: ConfigStore,
    masterKey: MasterKey,
    private readonly directory: Directory,
  ) {
    directory.declarations.subscribe(() => {
      const { access } = config.current;
      const ids = new Map(access.teams.map(({ name }) => [name, directory.team(name)?.id]));
      const withId = (team: TeamConfig): Team => ({ ...team, id: ids.get(team.name) ?? team.name });
      this.master = new KeyMatcher(masterKey.current);
      this.declared = new Map(
        access.keys.map((key) => [
          key.hash,
          { caller: new Principal(key.name, key, key.team && withId(key.team)), expiresAt: key.expiresAt ?? Infinity },
        ]),
      );
      this.tokens = access.jwt.length === 0 ? undefined : new JwtVerifier(access.jwt, withId, this.tokens);
    });
  }

  /**
   * Needs only the headers, so that nobody's body is read before they are known. Fails with a 401, or a 503
   * if the key may be one that the database has. It waits only for a key or a JWT that it has not seen.
   */
  authenticate(headers: IncomingHttpHeaders): Principal | Promise<Principal> {
    if (this.master.accepts(headers)) return Principal.MASTER;
    return this.directory.hasUnresolvedIds ? this.identifyWithTeamId(headers) : this.identify(headers);
  }

  /** For one request that has no key, and whose caller the admin API's guard has identified. */
  vouchFor(headers: IncomingHttpHeaders, caller: Principal): void {
    this.vouched.set(headers, caller);
  }

  /** A team that has just appeared in the config must not act under an id that may be an earlier team's. */
  private async identifyWithTeamId(headers: IncomingHttpHeaders): Promise<Principal> {
    const caller = await this.identify(headers);
    if (caller.team === undefined) return caller;
    await this.directory.resolveId(caller.team);
    return this.identify(headers);
  }

  private identify(headers: IncomingHttpHeaders): Principal | Promise<Principal> {
    const presented = presentedKeys(headers);
    if (presented.length === 0) return this.keyless(headers);
    const hashes = presented.map((key) => hash('sha256', key));
    const caller = this.known(hashes);
    if (caller !== undefined) return caller;
    const token = presented.find(looksLikeJwt);
    if (token !== undefined && this.tokens !== undefined) return this.tokens.verify(token);
    return this.directory.fetch(hashes).then(() => this.known(hashes) ?? Promise.reject(this.master.refusal(headers)));
  }

  private keyless(headers: IncomingHttpHeaders): Principal {
    const caller = this.vouched.get(headers);
    if (caller === undefined) throw this.master.refusal(headers);
    return caller;
  }

  private known(hashes: readonly string[]): Principal | undefined {
    for (const digest of hashes) {
      const known = this.declared.get(digest) ?? this.stored(digest);
      if (known === undefined) continue;
      if (known.expiresAt === Infinity || Date.now() < known.expiresAt) return known.caller;
      throw unauthorised('key_expired', `This key expired at ${new Date(known.expiresAt).toISOString()}.`);
    }
    return undefined;
  }

  private stored(digest: string): KnownKey | undefined {
    const key = this.directory.cached(digest);
    if (key === undefined) return undefined;
    const { row } = key;
    if (row.revoked_at !== null) throw unauthorised('key_revoked', 'This key has been revoked.');
    if (digest !== row.hash && Date.now() >= (oldSecrets(row).find((old) => old.hash === digest)?.until ?? 0))
      throw unauthorised('key_rotated', 'This key has been replaced by a new one.');
    return key.made?.generation === this.directory.generation ? key.made : (key.made = this.make(key));
  }

  private make({ row }: CachedKey): NonNullable<CachedKey['made']> {
    const settings = keySettings(row);
    const team = row.team === null ? undefined : this.directory.teamWithId(row.team);
    // Without its team the key would have none of the team's limits.
    if (row.team !== null && team === undefined)
      throw forbidden('team_missing', `This key's team, "${teamNameOf(row.team)}", no longer exists.`);
    return {
      caller: new Principal(
        row.id,
        Object.assign(toGrant(settings.name, settings), {
          role: settings.role,
          rawProviders: settings.raw_providers ?? [],
        }),
        team,
      ),
      expiresAt: settings.expires_at === undefined ? Infinity : Date.parse(settings.expires_at),
      generation: this.directory.generation,
    };
  }
}
