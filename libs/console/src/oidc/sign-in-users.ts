import { Injectable } from '@nestjs/common';
import {
  AccountStore,
  TeamLookup,
  UserEditor,
  UserIdentityRepository,
  isStopped,
  oidcSource,
  userSettings,
  type AccountTransaction,
  type UserRow,
} from '@sluice/accounts';
import { ConfigStore, teamsOfGroups, type OidcConfig } from '@sluice/config';
import { forbidden } from '@sluice/core';
import { Roles } from '../sign-in/roles';
import { userStopped } from '../sign-in/sessions';
import type { OidcIdentity } from './claims';

/** Finds or creates the user of a person who has signed in, and gives that user the teams of their groups. */
@Injectable()
export class SignInUsers {
  constructor(
    private readonly config: ConfigStore,
    private readonly store: AccountStore,
    private readonly editor: UserEditor,
    private readonly teams: TeamLookup,
    private readonly roles: Roles,
  ) {}

  /**
   * Returns `undefined` for a stranger whose groups give no role. A known user's memberships follow their groups even
   * if no role is left. Unless `areGroupsKnown`, no membership is removed.
   */
  provision(oidc: OidcConfig, identity: OidcIdentity, areGroupsKnown: boolean): Promise<UserRow | undefined> {
    return this.store.transaction(identity.person, async (change) => {
      const user = await this.findOrCreate(change, oidcSource(oidc.issuer), identity);
      if (user === undefined) return undefined;
      const teamIds = await this.teams.findIds(change, teamsOfGroups(oidc.roles, identity.groups));
      const kept = areGroupsKnown ? [] : user.memberships.map(({ team }) => team);
      return this.editor.syncTeams(change, user, 'sso', [...teamIds, ...kept]);
    });
  }

  private async findOrCreate(
    change: AccountTransaction,
    source: string,
    identity: OidcIdentity,
  ): Promise<UserRow | undefined> {
    const { subject, email, name, groups } = identity;
    const linkedId = await change.identities.findUserId(source, subject);
    const linked = linkedId === undefined ? undefined : await change.users.findById(linkedId);
    const owner = email === undefined ? undefined : await change.users.findByEmail(email);
    if (linked !== undefined) return this.refresh(change, linked, identity, owner === undefined);
    if (this.roles.of('oidc', groups, owner).length === 0) return undefined;
    if (owner === undefined) await this.checkMayCreate(change, email, linkedId !== undefined);
    else if ((await change.identities.findByUserIds(source, [owner.id])).length > 0)
      throw forbidden('account_conflict', `The user "${email}" is linked to another subject than "${subject}".`);
    const user =
      owner === undefined
        ? await this.editor.create(change, { email, name })
        : await this.refresh(change, owner, identity, false);
    await UserIdentityRepository.save(change.session, { source, external_id: subject, user_id: user.id });
    return user;
  }

  /** A leaver must not come back as a new user. An admin or SCIM can create the user again. */
  private async checkMayCreate(
    change: AccountTransaction,
    email: string | undefined,
    wasLinked: boolean,
  ): Promise<void> {
    if (wasLinked || (email !== undefined && (await change.users.wasDeleted(email)))) throw userStopped();
    if (email === undefined && this.hasScim)
      throw forbidden(
        'unverified_email',
        'The person has no verified address, so SCIM could not deactivate their user.',
      );
  }

  /** Follows a change of address, unless SCIM is in charge of addresses, and fills in a missing name. */
  private refresh(
    change: AccountTransaction,
    user: UserRow,
    identity: OidcIdentity,
    isAddressFree: boolean,
  ): Promise<UserRow> {
    if (isStopped(user)) throw userStopped();
    const email = isAddressFree && (user.email === null || !this.hasScim) ? identity.email : undefined;
    return this.editor.update(change, user, { email, name: userSettings(user).name ?? identity.name });
  }

  private get hasScim(): boolean {
    return this.config.current.settings.scimToken !== undefined;
  }
}
