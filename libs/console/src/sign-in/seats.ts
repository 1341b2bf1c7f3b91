import { Injectable } from '@nestjs/common';
import { Directory } from '@sluice/accounts';
import { Principal, unauthorised } from '@sluice/auth';
import { ConfigStore, toPolicy } from '@sluice/config';
import { createAccount } from '@sluice/core';
import type { SignInRow } from './sign-in-store';
import type { Seat } from './sign-in.dto';

/** What a person may be, by the config and the teams as they are now. */
@Injectable()
export class Seats {
  constructor(
    private readonly config: ConfigStore,
    private readonly directory: Directory,
  ) {}

  /** The mightiest first. A team that is missing or blocked gives none. */
  of(method: SignInRow['method'], groups: readonly string[]): Seat[] {
    if (method === 'master_key') return [{ role: 'admin', team: null }];
    const seats = (this.config.current.oidc?.roles ?? [])
      .filter(
        ({ group, team }) =>
          groups.includes(group) && (team === null || this.directory.team(team)?.policy.blocked === false),
      )
      .map(({ role, team }) => [`${role} ${team}`, { role, team }] as const);
    return [...new Map(seats).values()];
  }

  /** A person has no limits of their own, and all of their team's. */
  async callerFor({ method, person, name }: SignInRow, { role, team }: Seat): Promise<Principal> {
    if (method === 'master_key') return Principal.MASTER;
    const account = createAccount('key', person, name, toPolicy({}));
    if (team === null) return new Principal(person, [account], { role });
    await this.directory.resolveId(team);
    const found = this.directory.team(team);
    if (found === undefined) throw unauthorised('signed_out', 'This sign-in has ended. Sign in again.');
    return new Principal(person, [account, found], { role });
  }
}

export function isSeat(a: Seat): (b: Seat) => boolean {
  return (b) => a.role === b.role && a.team === b.team;
}
