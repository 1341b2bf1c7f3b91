import { Injectable } from '@nestjs/common';
import { AccountDirectory, AccountStore, oidcSource, type Team, type UserRow } from '@sluice/accounts';
import { ownedEmail, trustedClaim, type JwtConfig } from '@sluice/config';
import { ModelPattern, forbidden, teamNameOf } from '@sluice/core';
import type { JWTPayload } from 'jose';
import type { Principal } from './principal';
import { Principals } from './principals';

const MAX_SUBJECT_LENGTH = 200;

/** What a verified token stands for. */
export interface JwtGrant {
  readonly keyId: string;
  /** The team, as the config names it. */
  readonly team: string | undefined;
  /** The user's row when the token was mapped. */
  readonly user: UserRow | undefined;
  built?: { readonly principal: Principal; readonly generation: number };
}

/** Maps the claims of a verified JWT to a team and a user. */
@Injectable()
export class JwtAccounts {
  constructor(
    private readonly directory: AccountDirectory,
    private readonly store: AccountStore,
    private readonly principals: Principals,
  ) {}

  async grant(payload: JWTPayload, config: JwtConfig): Promise<JwtGrant> {
    const subject = typeof payload.sub === 'string' ? payload.sub.slice(0, MAX_SUBJECT_LENGTH) : '';
    const team = config.user !== undefined && config.teams.length === 0 ? undefined : mappedTeam(payload, config);
    const user = config.user === undefined ? undefined : await this.findUser(payload, config);
    return { keyId: `jwt:${config.name}:${subject}`, team, user };
  }

  /** False once the user has changed, after which the token may stand for somebody else. */
  isCurrent({ user }: JwtGrant): boolean {
    return user === undefined || user === this.directory.users.get(user.id);
  }

  principalOf(grant: JwtGrant): Principal {
    const { generation } = this.directory;
    if (grant.built?.generation !== generation) {
      const team = grant.team === undefined ? undefined : this.findTeam(grant.team);
      grant.built = { principal: this.principals.create(grant.keyId, { user: grant.user, team }), generation };
    }
    return grant.built.principal;
  }

  /**
   * A stored team is found by its id, which is its name unless an earlier team had that name. Whoever creates a team
   * under a deleted team's name therefore does not get that team's workloads.
   */
  private findTeam(given: string): Team {
    const team = this.directory.declaredTeams.find(({ name }) => name === given) ?? this.directory.teamWithId(given);
    if (team !== undefined) return team;
    this.directory.checkTeamsAreKnown();
    const successor = this.directory.team(teamNameOf(given));
    const hint = successor ? ` To use the new team of that name, write "${successor.id}" in the config's "jwt".` : '';
    throw forbidden('team_missing', `The token's team, "${given}", does not exist or has been deleted.${hint}`);
  }

  private async findUser(payload: JWTPayload, config: JwtConfig): Promise<UserRow> {
    const id = await this.findUserId(payload, config);
    const user = id === undefined ? undefined : await this.directory.users.fetch(id);
    if (user?.deleted_at === null) return user;
    const claim = config.user === 'email' ? 'email' : 'sub';
    throw forbidden('no_user', `The token is valid, but its "${claim}" belongs to no user.`);
  }

  private async findUserId(payload: JWTPayload, { user, keys }: JwtConfig): Promise<string | undefined> {
    const { sub } = payload;
    if (user === 'subject')
      return typeof sub === 'string' && !sub.includes('\0')
        ? this.store.identities.findUserId(oidcSource(keys.issuer), sub)
        : undefined;
    const email = ownedEmail(payload, keys.issuer);
    if (email !== undefined) return (await this.store.users.findByEmail(email))?.id;
    throw forbidden('no_user', 'The token is valid, but it has no "email" that its issuer has verified.');
  }
}

function mappedTeam(payload: JWTPayload, { claim, teams }: JwtConfig): string {
  const { values, hasUnverified } = trustedClaim(payload, claim);
  const match = teams.find(({ patterns }) =>
    patterns.some((text) => values.some((value) => new ModelPattern(text).match(value))),
  );
  if (match !== undefined) return match.team;
  const reason = hasUnverified ? 'has not been verified by its issuer' : 'belongs to no team';
  throw forbidden('no_team', `The token is valid, but its "${claim.join('.')}" ${reason}.`);
}
