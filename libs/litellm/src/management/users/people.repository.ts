import {
  SettingsSql,
  countRows,
  normaliseEmail,
  readInBatches,
  type MemberRow,
  type QueryRunner,
  type UserRow,
} from '@sluice/accounts';
import { Sql, allOf, join, sql } from '@sluice/storage';
import { IDENTITY_SOURCE } from '../../accounts/names';
import type { Page } from '../pages';

/** A membership, with what names its user. */
export type TeamMember = MemberRow & Pick<UserRow, 'email'> & { readonly user_settings: string };

export interface UserSearch {
  readonly teamId: string | undefined;
  /** LiteLLM's ids. */
  readonly ids: readonly string[] | undefined;
  /** Text that the address contains. */
  readonly email: string | undefined;
  readonly role: string | undefined;
}

/** The queries on users and memberships that only LiteLLM's lists need. */
export class PeopleRepository {
  constructor(private readonly runner: QueryRunner) {}

  membersOf(teamIds: readonly string[]): Promise<TeamMember[]> {
    return readInBatches(teamIds, (batch) =>
      this.runner.rows(sql`select m.*, u.email, u.settings as user_settings from sluice.members as m
        join sluice.users as u on u.id = m.user_id where m.team in (${join(batch)}) order by m.created_at, m.user_id`),
    );
  }

  /** Returns one page of users, each with the number of its keys in the team that is searched, or in all. */
  page(search: UserSearch, { size, offset }: Page, isAscending: boolean): Promise<{ id: string; key_count: number }[]> {
    const ofUser = allOf(
      sql`k.user_id = u.id and revoked_at is null`,
      search.teamId !== undefined && sql`team = ${search.teamId}`,
    );
    const order = new Sql(isAscending ? 'order by created_at, id' : 'order by created_at desc, id desc');
    return this.runner.rows(sql`select id, (select count(*) from sluice.keys as k where ${ofUser}) as key_count
      from (select id, created_at from sluice.users where ${this.matching(search)} ${order}
        limit ${size} offset ${offset}) as u ${order}`);
  }

  count(search: UserSearch): Promise<number> {
    return countRows(this.runner, sql`from sluice.users where ${this.matching(search)}`);
  }

  private matching({ teamId, ids, email, role }: UserSearch): Sql {
    const json = new SettingsSql(this.runner);
    return allOf(
      sql`deleted_at is null`,
      teamId !== undefined && sql`id in (select user_id from sluice.members where team = ${teamId})`,
      ids &&
        sql`(id in (${join(ids)}) or id in (select user_id from sluice.user_identities
          where source = ${IDENTITY_SOURCE} and external_id in (${join(ids)})))`,
      email !== undefined && json.contains(sql`email`, normaliseEmail(email)),
      role !== undefined && json.contains(sql`settings`, `"user_role":${JSON.stringify(role)}`),
    );
  }
}
