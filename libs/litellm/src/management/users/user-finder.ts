import { Injectable } from '@nestjs/common';
import { AccountStore, normaliseEmail, userSettings, type AccountTransaction, type UserRow } from '@sluice/accounts';
import type { SettingsOfUser } from '../../accounts/facts';
import type { Fields } from '../../accounts/fields';
import { IDENTITY_SOURCE } from '../../accounts/names';

/** A user's id and address in LiteLLM's terms. A request may give only one of them. */
export interface UserName {
  readonly user_id: string | null;
  readonly user_email: string | null;
}

type Tables = Pick<AccountTransaction, 'users' | 'identities'>;

/** Finds users by LiteLLM's ids. A user who did not come from LiteLLM goes by the Sluice id. */
@Injectable()
export class UserFinder {
  constructor(private readonly store: AccountStore) {}

  /** Inside a transaction, pass it as `tables`. */
  async find(userId: string, tables: Tables = this.store): Promise<UserRow | undefined> {
    return tables.users.findById((await tables.identities.findUserId(IDENTITY_SOURCE, userId)) ?? userId);
  }

  findNamed({ user_id, user_email }: UserName, tables: Tables = this.store): Promise<UserRow | undefined> {
    return user_id === null ? tables.users.findByEmail(user_email ?? '') : this.find(user_id, tables);
  }

  /** Returns the Sluice id to filter rows by. For an unknown user it is an id that no row has. */
  async filterId(userId: string | null | undefined): Promise<string | undefined> {
    return userId ? ((await this.store.identities.findUserId(IDENTITY_SOURCE, userId)) ?? userId) : undefined;
  }

  /** Returns a function that gives the LiteLLM id of any of these users, even a deleted one. */
  async labels(ids: readonly (string | null)[]): Promise<(id: string | null) => string | undefined> {
    const rows = await this.store.users.findByIds(ids.flatMap((id) => id || []));
    const found = new Map(rows.map((row) => [row.id, nameOf(row).user_id]));
    return (id) => (id ? (found.get(id) ?? id) : undefined);
  }
}

/** The address keeps LiteLLM's spelling, which also shows one that Sluice could not give the user. */
export function nameOf(row: Pick<UserRow, 'id' | 'email' | 'settings'>): UserName & { readonly user_id: string } {
  const { user_id = row.id, user_email = null } = (userSettings(row) as SettingsOfUser).litellm ?? {};
  const isCurrent = row.email === null || row.email === normaliseEmail(user_email ?? '');
  return { user_id, user_email: isCurrent ? user_email : row.email };
}

export function readUserName(fields: Fields): UserName {
  const name = { user_id: fields.text('user_id') ?? null, user_email: fields.text('user_email') ?? null };
  if ((name.user_id ?? name.user_email) === null) fields.refuse('user_id', 'or "user_email" is required');
  return name;
}
