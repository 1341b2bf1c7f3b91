import { countRows, normaliseEmail, type QueryRunner } from '@sluice/accounts';
import { allOf, join, sql, type Session, type Sql } from '@sluice/storage';
import type { Condition } from '../protocol/filter';
import { nameKey } from '../protocol/values';

export interface ScimUserRow {
  /** The id of the gateway's user. */
  readonly id: string;
  readonly name_key: string;
  readonly external_id: string | null;
  /** JSON with the `UserAttributes`. */
  readonly attributes: string;
  readonly created_at: number;
  readonly updated_at: number;
}

export type UserCondition = Condition<keyof typeof COMPARISONS>;

const COMPARISONS = {
  id: (value: string) => sql`s.id = ${value}`,
  userName: (value: string) => sql`s.name_key = ${nameKey(value)}`,
  externalId: (value: string) => sql`s.external_id = ${value}`,
  email: (value: string) => sql`u.email = ${normaliseEmail(value)}`,
};

/** The `scim_users` table. A row whose user an admin has deleted counts as absent. */
export class ScimUserRepository {
  constructor(private readonly runner: QueryRunner) {}

  async find(attribute: UserCondition['attribute'], value: string): Promise<ScimUserRow | undefined> {
    return (await this.list([{ attribute, value }], 0, 1))[0];
  }

  /** Returns one page, in the order of provisioning, so that a new user does not shift the earlier pages. */
  list(conditions: readonly UserCondition[], offset: number, limit: number): Promise<ScimUserRow[]> {
    return this.runner.rows(
      sql`select s.* ${matching(conditions)} order by s.created_at, s.id limit ${limit} offset ${offset}`,
    );
  }

  count(conditions: readonly UserCondition[]): Promise<number> {
    return countRows(this.runner, matching(conditions));
  }

  /** Returns those of these ids that are provisioned users. There can be up to 1,000. */
  async existing(ids: readonly string[]): Promise<Pick<ScimUserRow, 'id'>[]> {
    return this.runner.rows(sql`select s.id ${matching([])} and s.id in (${join(ids)})`);
  }

  async idsAfter(after: string, limit: number): Promise<string[]> {
    const query = sql`select id from sluice.scim_users where id > ${after} order by id limit ${limit}`;
    return (await this.runner.rows<{ id: string }>(query)).map(({ id }) => id);
  }

  /** Inserts or updates a row. Any other row with its name must be a deleted user's, and is removed. */
  static async save(session: Session, row: ScimUserRow): Promise<void> {
    const { id, name_key, external_id, attributes, created_at, updated_at } = row;
    const query = sql`select id from sluice.scim_users where name_key = ${name_key} and id <> ${id}`;
    for (const stale of await session.rows<{ id: string }>(query)) await ScimUserRepository.delete(session, stale.id);
    await session.run(sql`insert into sluice.scim_users (id, name_key, external_id, attributes, created_at, updated_at)
      values (${join([id, name_key, external_id, attributes, created_at, updated_at])})
      on conflict (id) do update set name_key = excluded.name_key, external_id = excluded.external_id,
        attributes = excluded.attributes, updated_at = excluded.updated_at`);
  }

  static async delete(session: Session, id: string): Promise<void> {
    await session.run(sql`delete from sluice.scim_members where user_id = ${id}`);
    await session.run(sql`delete from sluice.scim_users where id = ${id}`);
  }
}

function matching(conditions: readonly UserCondition[]): Sql {
  const where = allOf(...conditions.map(({ attribute, value }) => COMPARISONS[attribute](value)));
  return sql`from sluice.scim_users s join sluice.users u on u.id = s.id where u.deleted_at is null and ${where}`;
}
