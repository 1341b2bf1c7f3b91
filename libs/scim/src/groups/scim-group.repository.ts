import { countRows, readInBatches, type QueryRunner } from '@sluice/accounts';
import { allOf, join, sql, type Session, type Sql } from '@sluice/storage';
import type { Condition } from '../protocol/filter';
import { nameKey } from '../protocol/values';

export interface GroupRow {
  readonly id: string;
  readonly name: string;
  readonly external_id: string | null;
  readonly created_at: number;
  readonly updated_at: number;
}

export type GroupCondition = Condition<keyof typeof COMPARISONS>;
export type GroupOfUser = Pick<GroupRow, 'name' | 'external_id'> & { readonly user_id: string };

const BATCH_SIZE = 1000;
const COMPARISONS = {
  id: (value: string) => sql`id = ${value}`,
  displayName: (value: string) => sql`name_key = ${nameKey(value)}`,
  externalId: (value: string) => sql`external_id = ${value}`,
  member: (value: string) => sql`id in (select group_id from sluice.scim_members where user_id = ${value})`,
};

/** The `scim_groups` table, and `scim_members`, which holds their users. */
export class ScimGroupRepository {
  constructor(private readonly runner: QueryRunner) {}

  list(conditions: readonly GroupCondition[], offset: number, limit: number): Promise<GroupRow[]> {
    return this.runner.rows(
      sql`select * ${matching(conditions)} order by created_at, id limit ${limit} offset ${offset}`,
    );
  }

  count(conditions: readonly GroupCondition[]): Promise<number> {
    return countRows(this.runner, matching(conditions));
  }

  /** Returns the ids of a group's users, without those whom an admin has deleted. */
  async members(groupId: string): Promise<string[]> {
    const rows = await this.runner.rows<{ id: string }>(sql`select u.id from sluice.scim_members m
      join sluice.users u on u.id = m.user_id where m.group_id = ${groupId} and u.deleted_at is null order by m.user_id`);
    return rows.map(({ id }) => id);
  }

  groupsOf(userIds: readonly string[]): Promise<GroupOfUser[]> {
    return readInBatches(userIds, (batch) =>
      this.runner.rows(sql`select m.user_id, g.name, g.external_id from sluice.scim_members m
        join sluice.scim_groups g on g.id = m.group_id where m.user_id in (${join(batch)})`),
    );
  }

  /** Inserts or updates a group, and changes its members. */
  static async save(
    session: Session,
    row: GroupRow,
    added: readonly string[],
    removed: readonly string[],
  ): Promise<void> {
    const { id, name, external_id, created_at, updated_at } = row;
    await session.run(sql`insert into sluice.scim_groups (id, name, name_key, external_id, created_at, updated_at)
      values (${join([id, name, nameKey(name), external_id, created_at, updated_at])})
      on conflict (id) do update set name = excluded.name, name_key = excluded.name_key,
        external_id = excluded.external_id, updated_at = excluded.updated_at`);
    for (const left = [...added]; left.length > 0;) {
      const values = left.splice(0, BATCH_SIZE).map((userId) => sql`(${id}, ${userId})`);
      await session.run(sql`insert into sluice.scim_members (group_id, user_id) values ${join(values)}`);
    }
    for (const left = [...removed]; left.length > 0;)
      await session.run(
        sql`delete from sluice.scim_members where group_id = ${id} and user_id in (${join(left.splice(0, BATCH_SIZE))})`,
      );
  }

  static async delete(session: Session, id: string): Promise<void> {
    await session.run(sql`delete from sluice.scim_members where group_id = ${id}`);
    await session.run(sql`delete from sluice.scim_groups where id = ${id}`);
  }
}

function matching(conditions: readonly GroupCondition[]): Sql {
  return sql`from sluice.scim_groups where ${allOf(...conditions.map(({ attribute, value }) => COMPARISONS[attribute](value)))}`;
}
