import { createHmac, hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { AccountDirectory, LoginRepository, isStopped, teamsOf, type LoginRow, type UserRow } from '@sluice/accounts';
import { ConfigStore } from '@sluice/config';
import { batchPerTick, forbidden, teamNameOf } from '@sluice/core';
import { Database, DatabaseError } from '@sluice/storage';
import { LRUCache } from 'lru-cache';
import { unauthorised } from './key-matcher';
import { MasterKey } from './master-key';
import type { Principal } from './principal';
import { Principals } from './principals';

const TOKEN_PREFIX = 'sk-sluice-token.';
/** The parts are the user's id, the login's id, the expiry time and the signature. */
const TOKEN = /^sk-sluice-token\.([\w-]{1,64})\.(\w{1,64})\.(\d{1,15})\.([\w-]{43})$/;
const SECRET = /^sluice-login\.([\w-]{1,64})\.(\w{1,64})\.[\w-]{43}$/;
const BATCH_SIZE = 25;
/** Unknown logins cause at most one sync in this interval, however many arrive. */
const MIN_SYNC_GAP_MS = 50;

interface CachedLogin {
  readonly row: LoginRow;
  /** The user's row from before the login was read. A newer row means that the login may have ended. */
  readonly user: UserRow;
  built?: { readonly principal: Principal; readonly generation: number };
}

export function looksLikeLoginToken(text: string): boolean {
  return text.startsWith(TOKEN_PREFIX);
}

/** Returns the secret that a terminal keeps. It can only be exchanged for tokens, and cannot call a model. */
export function newLoginSecret({ id, user_id }: LoginRow): string {
  return `sluice-login.${user_id}.${id}.${randomBytes(32).toString('base64url')}`;
}

/**
 * Issues and verifies the short-lived tokens of `sluice token`. A token is signed and never stored. Its login is read
 * from the database once, and again only when its user changes.
 */
@Injectable()
export class LoginTokens {
  private readonly logins: LRUCache<string, CachedLogin>;
  private readonly loadBatched = batchPerTick<[id: string, user: UserRow]>(BATCH_SIZE, (wanted) => this.load(wanted));

  constructor(
    private readonly config: ConfigStore,
    private readonly database: Database,
    private readonly directory: AccountDirectory,
    private readonly masterKey: MasterKey,
    private readonly principals: Principals,
  ) {
    this.logins = new LRUCache({ maxSize: config.current.settings.keyCacheSize, sizeCalculation: () => 1 });
  }

  /** Returns a promise only if the token's login is not cached. */
  verify(token: string): Principal | Promise<Principal> {
    const [, userId, id = '', expiry = '', signature = ''] = TOKEN.exec(token) ?? [];
    if (userId === undefined) throw invalidToken();
    if (Date.now() >= Number(expiry))
      throw unauthorised('token_expired', 'The token has expired. Get another with "sluice token".');
    const check = (login: CachedLogin | undefined): Principal => {
      if (login === undefined || !isEqual(signature, this.sign(login.row, expiry))) throw invalidToken();
      return this.principalOf(login);
    };
    const cached = this.cached(userId, id);
    return cached === undefined ? this.fetch(userId, id).then(check) : check(cached);
  }

  /** Exchanges a login's secret for a token, unless that token would be refused. */
  async issue(secret: string): Promise<{ token: string; expiresAt: number; principal: Principal }> {
    const login = await this.findBySecret(secret);
    if (login === undefined) throw loginEnded();
    const principal = this.principalOf(login);
    principal.checkBlocked();
    const { row } = login;
    const expiresAt = Math.min(Date.now() + this.config.current.settings.loginTokenTtl, row.expires_at);
    const token = `${TOKEN_PREFIX}${row.user_id}.${row.id}.${expiresAt}.${this.sign(row, `${expiresAt}`)}`;
    return { token, expiresAt, principal };
  }

  /** Finds the login that has this secret, even if it has ended. */
  async findBySecret(secret: string): Promise<CachedLogin | undefined> {
    const [, userId, id = ''] = SECRET.exec(secret) ?? [];
    if (userId === undefined) return undefined;
    const login = this.cached(userId, id) ?? (await this.fetch(userId, id));
    return login?.row.secret_hash === hash('sha256', secret) ? login : undefined;
  }

  /** With the salt, a token is no help in guessing the master key. With the master key, the table cannot sign one. */
  private sign({ id, user_id, salt }: LoginRow, expiry: string): string {
    const hmac = createHmac('sha256', this.masterKey.current.reveal());
    return hmac.update(`login ${salt} ${user_id} ${id} ${expiry}`).digest('base64url');
  }

  private principalOf(login: CachedLogin): Principal {
    const { generation } = this.directory;
    if (Date.now() >= login.row.expires_at) throw loginEnded();
    if (login.built?.generation !== generation) login.built = { principal: this.build(login), generation };
    return login.built.principal;
  }

  /** All of a user's logins share one key id, so that logging in adds nothing to the ledger's rollups. */
  private build({ row, user }: CachedLogin): Principal {
    const keyId = `login:${user.id}`;
    // This principal is refused as blocked, which says more than that the login has ended.
    if (isStopped(user)) return this.principals.create(keyId, { user });
    if (row.ended_at !== null) throw loginEnded();
    const team = row.team === null ? undefined : this.directory.teamWithId(row.team);
    if (row.team !== null && team === undefined)
      throw forbidden('team_missing', `This login's team, "${teamNameOf(row.team)}", no longer exists.`);
    if (team === undefined && teamsOf(user, this.directory).length > 0)
      throw unauthorised('login_ended', 'You have joined a team since you logged in. Run "sluice login" again.');
    return this.principals.create(keyId, { user, team });
  }

  private cached(userId: string, id: string): CachedLogin | undefined {
    const login = this.logins.get(id);
    return login !== undefined && login.user === this.directory.users.get(userId) ? login : undefined;
  }

  private async fetch(userId: string, id: string): Promise<CachedLogin | undefined> {
    if (!this.database.isUp) throw new DatabaseError('outage', 'it is down');
    // Another replica may have added the user to the login's team a moment ago.
    if (!this.logins.has(id)) await this.directory.sync(MIN_SYNC_GAP_MS);
    const user = await this.directory.users.fetch(userId);
    if (user === undefined) return undefined;
    await this.loadBatched([id, user]);
    const login = this.logins.get(id);
    return login?.user.id === userId ? login : undefined;
  }

  private async load(wanted: readonly [id: string, user: UserRow][]): Promise<void> {
    const rows = await new LoginRepository(this.database).findByIds(wanted.map(([id]) => id));
    for (const [id, user] of wanted) {
      const row = rows.find((found) => found.id === id);
      if (row === undefined || row.secret_hash === null) this.logins.delete(id);
      else if (row.user_id === user.id) this.logins.set(id, { row, user });
    }
  }
}

function isEqual(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(a), Buffer.from(b));
}

function invalidToken(): Error {
  return unauthorised('invalid_token', 'The token is not valid. Get another with "sluice token".');
}

function loginEnded(): Error {
  return unauthorised('login_ended', 'This login has expired or has been revoked. Run "sluice login" again.');
}
