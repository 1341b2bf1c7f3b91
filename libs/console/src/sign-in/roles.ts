import { Injectable } from '@nestjs/common';
import { AccountDirectory } from '@sluice/accounts';
import { Principals, unauthorised, type Principal } from '@sluice/auth';
import { ConfigStore, toPolicy } from '@sluice/config';
import { createAccount } from '@sluice/core';
import type { SessionRow } from './session.repository';
import type { Seat } from './sign-in.dto';

/** Works out a person's roles from the current configuration and teams. */
@Injectable()
export class Roles {
  constructor(
    private readonly config: ConfigStore,
    private readonly directory: AccountDirectory,
    private readonly principals: Principals,
  ) {}

  /** Returns the roles, most privileged first. A team that is missing or blocked gives no role. */
  of(method: SessionRow['method'], groups: readonly string[]): Seat[] {
    if (method === 'master_key') return [{ role: 'admin', team: null }];
    const roles = (this.config.current.oidc?.roles ?? [])
      .filter(
        ({ group, team }) =>
          groups.includes(group) && (team === null || this.directory.team(team)?.policy.blocked === false),
      )
      .map(({ role, team }) => [`${role} ${team}`, { role, team }] as const);
    return [...new Map(roles).values()];
  }

  /** A person has no limits of their own, but all of their team's limits apply. */
  async principalFor({ method, person, name }: SessionRow, { role, team }: Seat): Promise<Principal> {
    if (method === 'master_key') return this.principals.master;
    const account = createAccount('key', person, name, toPolicy({}));
    if (team === null) return this.principals.create(person, { key: account }, { role });
    await this.directory.resolveId(team);
    const found = this.directory.team(team);
    if (found === undefined) throw unauthorised('signed_out', 'This session has ended. Sign in again.');
    return this.principals.create(person, { key: account, team: found }, { role });
  }
}

export function isSameRole(a: Seat): (b: Seat) => boolean {
  return (b) => a.role === b.role && a.team === b.team;
}
