import { Injectable } from '@nestjs/common';
import { AccountDirectory, memberAccount, userAccount, userLabel, type Team, type UserRow } from '@sluice/accounts';
import { forbiddenBy, type Account } from '@sluice/core';
import { Principal, type Privileges } from './principal';

/** Whom a credential belongs to. There is at least one of the three. */
export interface Owners {
  readonly key?: Account;
  readonly user?: UserRow;
  readonly team?: Team;
}

/**
 * Builds the principal of every kind of credential, so that none can miss an account. A principal that is cached must be
 * built again when the directory's generation, or its user's row, has changed.
 */
@Injectable()
export class Principals {
  private currentMaster = Principal.MASTER;
  /** The organization's account, unless it has no policy and so needs no check. */
  private organization: Account[] = [];

  constructor(private readonly directory: AccountDirectory) {
    directory.declarations.subscribe(() => {
      const { organization } = directory.named;
      const { hasCounters, hasBudget, isRestricted } = Principal.MASTER.with([organization]);
      const hasTools = organization.policy.tools !== undefined;
      this.organization = hasCounters || hasBudget || isRestricted || hasTools ? [organization] : [];
      this.currentMaster = Principal.MASTER.with(this.organization);
    });
  }

  /** The master key's principal, which only the organization's policy limits. */
  get master(): Principal {
    return this.currentMaster;
  }

  /** Throws a 403 if the user is not a member of the team. */
  create(keyId: string, owners: Owners, privileges?: Privileges): Principal {
    return new Principal(keyId, this.accountsOf(owners), privileges);
  }

  /** Returns the accounts of a credential's principal. Throws a 403 if the user is not a member of the team. */
  accountsOf({ key, user, team }: Owners): Account[] {
    const ofUser = user === undefined ? [] : this.accountsOfUser(user, team);
    return (key ? [key] : []).concat(ofUser, team ?? [], this.organization);
  }

  private accountsOfUser(user: UserRow, team: Team | undefined): Account[] {
    const account = userAccount(user, this.directory.named.organization.policy, team === undefined);
    // A blocked user is refused as blocked, whatever has become of the membership.
    if (team === undefined || account.policy.blocked) return [account];
    const membership = user.memberships.find((member) => member.team === team.id);
    if (membership !== undefined) return [account, memberAccount(user, membership, team)];
    const message = `The user "${userLabel(user)}" is not a member of the team "${team.name}".`;
    throw forbiddenBy(account, 'not_a_member', message);
  }
}
