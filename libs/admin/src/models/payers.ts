import { Injectable } from '@nestjs/common';
import { AccountDirectory, AccountStore, chooseOwnTeam, teamsOf } from '@sluice/accounts';
import { Principals, type Principal } from '@sluice/auth';
import { forbidden, invalidRequest } from '@sluice/core';

/** Decides who pays for a model call that is made through the admin API. */
@Injectable()
export class Payers {
  constructor(
    private readonly store: AccountStore,
    private readonly directory: AccountDirectory,
    private readonly principals: Principals,
  ) {}

  /** A member's session has no team, so each call must take on one of the member's teams. */
  async of(principal: Principal, requested: string | null | undefined): Promise<Principal> {
    if (principal.confinedToUser === undefined) {
      if (requested == null || requested === principal.team) return principal;
      throw invalidRequest('invalid_value', 'Only a member chooses the team that pays for a call.', 'team');
    }
    const user = await this.store.users.findById(principal.confinedToUser);
    if (user === undefined) throw forbidden('user_blocked', 'Your user has been deleted.');
    const team = chooseOwnTeam(principal, teamsOf(user, this.directory), requested);
    const payer = this.principals.create(principal.keyId, { key: principal.accounts[0], user, team });
    payer.checkBlocked();
    return payer;
  }
}
