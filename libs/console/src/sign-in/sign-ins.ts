import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { MasterKey, People, presentedKeys, unauthorised, type Principal } from '@sluice/auth';
import { ConfigStore } from '@sluice/config';
import { forbidden } from '@sluice/core';
import { Cookies, SIGN_IN_COOKIE } from './cookies';
import { checkCsrf } from './csrf';
import { Seats, isSeat } from './seats';
import { SignInStore, type SignInRow } from './sign-in-store';
import type { Seat } from './sign-in.dto';
import { derive, isSame, newToken } from './tokens';

/** Someone who has just shown who they are. */
export interface Visitor extends Pick<SignInRow, 'method' | 'person' | 'name'> {
  readonly groups: readonly string[];
  /** For the audit trail. */
  readonly facts: Readonly<Record<string, string>>;
}

export interface SignIn {
  readonly token: string;
  readonly row: SignInRow;
  readonly seat: Seat;
  readonly seats: Seat[];
}

/** Begins and ends sign-ins, and tells the admin API's guard whose a cookie is. */
@Injectable()
export class SignIns {
  private readonly identified = new WeakMap<FastifyRequest, SignIn>();

  constructor(
    private readonly store: SignInStore,
    private readonly seats: Seats,
    private readonly cookies: Cookies,
    private readonly config: ConfigStore,
    private readonly masterKey: MasterKey,
    people: People,
  ) {
    people.identify = (reply) => {
      const { request } = reply;
      const mayUseCookie =
        request.routeOptions.url?.startsWith('/admin/v1/') && presentedKeys(request.headers).length === 0;
      const token = mayUseCookie ? cookies.read(request, SIGN_IN_COOKIE) : undefined;
      if (token === undefined) return undefined;
      // A shared cache knows that an answer to a key is private, but not one to a cookie.
      reply.header('cache-control', 'no-store');
      return this.identify(request, token);
    };
  }

  /** That of a request which the guard has let in, unless it had a key. */
  of(request: FastifyRequest): SignIn | undefined {
    return this.identified.get(request);
  }

  /** It replaces any that the browser had. */
  async begin(reply: FastifyReply, { method, person, name, groups, facts }: Visitor): Promise<SignIn> {
    const seats = this.seats.of(method, groups);
    const [seat] = seats;
    if (seat === undefined) throw forbidden('no_access', `None of the groups of ${person} gives a role here.`);
    const { signInTtl } = this.config.current.settings;
    const [token, now] = [newToken(), Date.now()];
    const secrets = { hash: hash('sha256', token), proof: this.proof(token, method) };
    const times = { created_at: now, expires_at: now + signInTtl };
    const row = { ...secrets, method, person, name, member_of: JSON.stringify(groups), ...seat, ...times };
    await this.store.add(row, facts);
    const old = this.cookies.read(reply.request, SIGN_IN_COOKIE);
    if (old !== undefined) await this.store.remove(hash('sha256', old));
    this.cookies.write(reply, SIGN_IN_COOKIE, token, signInTtl);
    return { token, row, seat, seats };
  }

  async end(reply: FastifyReply): Promise<void> {
    const token = this.cookies.read(reply.request, SIGN_IN_COOKIE);
    if (token === undefined) return;
    checkCsrf(reply.request, token);
    await this.store.remove(hash('sha256', token));
    this.cookies.clear(reply, SIGN_IN_COOKIE);
  }

  private async identify(request: FastifyRequest, token: string): Promise<Principal> {
    checkCsrf(request, token);
    const row = await this.store.find(hash('sha256', token));
    const isValid = row !== undefined && isSame(row.proof, this.proof(token, row.method));
    const seats = isValid ? this.seats.of(row.method, JSON.parse(row.member_of) as string[]) : [];
    // Going on in another seat would have the page act for a team that it does not show.
    const seat = row && seats.find(isSeat(row));
    if (row === undefined || seat === undefined)
      throw unauthorised('signed_out', 'This sign-in has ended. Sign in again.');
    this.identified.set(request, { token, row, seat, seats });
    return this.seats.callerFor(row, seat);
  }

  /** It needs the token, so the database alone is no help in guessing the master key. */
  private proof(token: string, method: SignInRow['method']): string {
    const { oidc } = this.config.current;
    const source = method === 'master_key' ? this.masterKey.current.reveal() : `${oidc?.issuer} ${oidc?.clientId}`;
    return derive(token, `${method} ${source}`);
  }
}
