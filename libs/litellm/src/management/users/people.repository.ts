import { normaliseEmail, type MemberRow, type QueryRunner, type UserRow } from '@sluice/accounts';
import { Sql, allOf, join, sql } from '@sluice/storage';
import { IDENTITY_SOURCE } from '../../accounts/names';
import type { Page } from '../pages';

const BATCH = 500;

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

  async membersOf(teamIds: readonly string[]): Promise<TeamMember[]> {
    const pages: TeamMember[][] = [];
    for (let at = 0; at < teamIds.length; at += BATCH)
      pages.push(
        await this.runner.rows(sql`select m.*, u.email, u.settings as user_settings from sluice.members as m
          join sluice.users as u on u.id = m.user_id where m.team in (${join(teamIds.slice(at, at + BATCH))})
          order by m.created_at, m.user_id`),
      );
    return pages.flat();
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

  async count(search: UserSearch): Promise<number> {
    const query = sql`select count(*) as count from sluice.users where ${this.matching(search)}`;
    return (await this.runner.rows<{ count: number }>(query))[0]?.count ?? 0;
  }

  private matching({ teamId, ids, email, role }: UserSearch): Sql {
    const indexOf = new Sql(this.runner.kind === 'postgres' ? 'strpos' : 'instr');
    return allOf(
      sql`deleted_at is null`,
      teamId !== undefined && sql`id in (select user_id from sluice.members where team = ${teamId})`,
      ids &&
        sql`(id in (${join(ids)}) or id in (select user_id from sluice.user_identities
          where source = ${IDENTITY_SOURCE} and external_id in (${join(ids)})))`,
      email !== undefined && sql`${indexOf}(email, ${normaliseEmail(email)}) > 0`,
      role !== undefined && sql`${indexOf}(settings, ${`"user_role":${JSON.stringify(role)}`}) > 0`,
    );
  }
}
