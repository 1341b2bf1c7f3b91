import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { AccountDirectory, AccountStore, isStopped, newFields, teamsOf, type UserRow } from '@sluice/accounts';
import { MasterKey, SessionAuthenticator, presentedKeys, unauthorised, type Principal } from '@sluice/auth';
import { ConfigStore } from '@sluice/config';
import { forbidden } from '@sluice/core';
import { Cookies, SESSION_COOKIE } from './cookies';
import { checkCsrf } from './csrf';
import { Roles, isSameRole } from './roles';
import { SessionRepository, groupsOf, type SessionRow } from './session.repository';
import { checkShownRole } from './shown-role';
import type { OwnUser, Seat } from './sign-in.dto';
import { derive, isSame, newToken } from './tokens';

/** A person who has just authenticated, with the master key or at the identity provider. */
export interface Identity extends Pick<SessionRow, 'method' | 'person' | 'name'> {
  readonly groups: readonly string[];
  /** Extra fields for the audit entry. */
  readonly facts: Readonly<Record<string, string>>;
}

export interface ConsoleSession {
  readonly token: string;
  readonly row: SessionRow;
  /** The current role, and every role that the person may switch to. */
  readonly activeRole: Seat;
  readonly availableRoles: Seat[];
  readonly user: OwnUser | null;
}

export function userStopped(): Error {
  return forbidden('user_stopped', "The person's user is blocked, deactivated or deleted.");
}

/** Begins and ends console sessions, and turns a session cookie into a principal for the admin API's guard. */
@Injectable()
export class Sessions {
  private readonly identified = new WeakMap<FastifyRequest, ConsoleSession>();

  constructor(
    private readonly repository: SessionRepository,
    private readonly roles: Roles,
    private readonly cookies: Cookies,
    private readonly config: ConfigStore,
    private readonly masterKey: MasterKey,
    private readonly store: AccountStore,
    private readonly directory: AccountDirectory,
    authenticator: SessionAuthenticator,
  ) {
    authenticator.identify = (reply) => {
      const { request } = reply;
      const mayUseCookie =
        request.routeOptions.url?.startsWith('/admin/v1/') && presentedKeys(request.headers).length === 0;
      const token = mayUseCookie ? cookies.read(request, SESSION_COOKIE) : undefined;
      if (token === undefined) return undefined;
      // Shared caches do not store the response to a request with a key, but may store one to a request with a cookie.
      reply.header('cache-control', 'no-store');
      return this.identify(request, token);
    };
  }

  /** Returns the session of a request that the guard has accepted, or `undefined` if the request used a key. */
  of(request: FastifyRequest): ConsoleSession | undefined {
    return this.identified.get(request);
  }

  /** Begins a session, and ends any that the browser already had. */
  async begin(
    reply: FastifyReply,
    { method, person, name, groups, facts }: Identity,
    user?: UserRow,
  ): Promise<ConsoleSession> {
    const availableRoles = method === 'oidc' && user === undefined ? [] : this.roles.usable(method, groups, user);
    const [activeRole] = availableRoles;
    if (activeRole === undefined) throw this.roles.refusal(person, groups);
    const { signInTtl } = this.config.current.settings;
    const [token, now] = [newToken(), Date.now()];
    const secrets = { hash: hash('sha256', token), proof: this.proof(token, method) };
    const times = { created_at: now, expires_at: now + signInTtl };
    const row = {
      ...secrets,
      method,
      person,
      name,
      user_id: user?.id ?? null,
      member_of: JSON.stringify(groups),
      ...activeRole,
      ...times,
    };
    await this.save(row, facts);
    const old = this.cookies.read(reply.request, SESSION_COOKIE);
    if (old !== undefined) await this.repository.delete(hash('sha256', old));
    this.cookies.write(reply, SESSION_COOKIE, token, signInTtl);
    return { token, row, activeRole, availableRoles, user: this.toOwnUser(row, user) };
  }

  async end(reply: FastifyReply): Promise<void> {
    const token = this.cookies.read(reply.request, SESSION_COOKIE);
    if (token === undefined) return;
    checkCsrf(reply.request, token);
    await this.repository.delete(hash('sha256', token));
    this.cookies.clear(reply, SESSION_COOKIE);
  }

  /** Stores a session and its audit entry in one transaction. */
  private save(row: SessionRow, facts: Identity['facts']): Promise<void> {
    const { method, person, role, team } = row;
    const changes = newFields({ method, role, ...facts });
    return this.store.transaction(person, async (change) => {
      // The user may have been blocked since the sign-in began.
      const user = row.user_id === null ? undefined : await change.users.findById(row.user_id);
      if (row.user_id !== null && (user === undefined || isStopped(user))) throw userStopped();
      await this.repository.insert(change.session, row);
      const teamId = team === null ? null : (this.directory.team(team)?.id ?? null);
      await change.audit('console', teamId, { action: 'console.sign_in', changes });
    });
  }

  private async identify(request: FastifyRequest, token: string): Promise<Principal> {
    checkCsrf(request, token);
    const row = await this.repository.find(hash('sha256', token));
    const user = row?.user_id ? await this.store.users.findById(row.user_id) : undefined;
    const isValid =
      row !== undefined && isSame(row.proof, this.proof(token, row.method)) && row.user_id === (user?.id ?? null);
    if (user !== undefined) await this.catchUpWithTeams(user);
    const availableRoles = isValid ? this.roles.usable(row.method, groupsOf(row), user) : [];
    // Falling back to another role would make the page act for a team that it does not show.
    const activeRole = row && availableRoles.find(isSameRole(row));
    if (row === undefined || activeRole === undefined)
      throw unauthorised('signed_out', 'This session has ended. Sign in again.');
    const ownUser = this.toOwnUser(row, user);
    checkShownRole(request, activeRole, ownUser);
    this.identified.set(request, { token, row, activeRole, availableRoles, user: ownUser });
    return this.roles.principalFor(row, activeRole, user);
  }

  /** Another replica may have created one of the user's teams a moment ago. Missing it would let a key escape it. */
  private async catchUpWithTeams(user: UserRow): Promise<void> {
    if (teamsOf(user, this.directory).length < user.memberships.length) await this.directory.sync();
  }

  private toOwnUser(row: SessionRow, user: UserRow | undefined): OwnUser | null {
    if (user === undefined) return null;
    const teams = teamsOf(user, this.directory).map(({ name }) => name);
    const { max, maxDays } = this.directory.named.organization.policy.memberKeys;
    const team_optional = teams.length === 0 && this.roles.isTeamOptional(groupsOf(row));
    return { id: user.id, email: user.email, teams, team_optional, max_keys: max, max_key_days: maxDays };
  }

  /** The proof is keyed by the token, so a copy of the database is no help in guessing the master key. */
  private proof(token: string, method: SessionRow['method']): string {
    const { oidc } = this.config.current;
    const source = method === 'master_key' ? this.masterKey.current.reveal() : `${oidc?.issuer} ${oidc?.clientId}`;
    return derive(token, `${method} ${source}`);
  }
}
