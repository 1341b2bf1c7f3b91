import { Sql, allOf, equals, join, sql, type Session } from '@sluice/storage';
import { readInBatches, type QueryRunner } from '../query-runner';
import { SettingsSql } from '../settings-sql.repository';
import { normaliseEmail, type MemberRow, type UserRow } from './user-row';

export interface UserFilter {
  readonly id?: string;
  readonly teamId?: string;
  readonly email?: string;
  /** Text that the user's address or settings contain, in any case. */
  readonly search?: string;
}

/** The `users` table, and `members`, whose rows are read and written with their user. */
export class UserRepository {
  constructor(private readonly runner: QueryRunner) {}

  /** Finds a user, unless the user has been deleted. */
  async findById(id: string): Promise<UserRow | undefined> {
    return (await this.read(sql`id = ${id} and deleted_at is null`))[0];
  }

  /** Finds the users with these ids, including deleted users. */
  findByIds(ids: readonly string[]): Promise<UserRow[]> {
    return readInBatches(ids, (batch) => this.read(sql`id in (${join(batch)})`));
  }

  async findByEmail(email: string): Promise<UserRow | undefined> {
    return (await this.list({ email }, undefined, 1))[0];
  }

  /** True if a user was deleted while having this address. */
  async wasDeleted(email: string): Promise<boolean> {
    const query = sql`select id from sluice.users where email = ${normaliseEmail(email)} and deleted_at is not null limit 1`;
    return (await this.runner.rows(query)).length > 0;
  }

  /** Returns one page of the users that have not been deleted, oldest first. `after` is the last id before it. */
  list(filter: UserFilter, after: string | undefined, limit: number): Promise<UserRow[]> {
    const where = allOf(this.matching(filter), after !== undefined && sql`id > ${after}`);
    return this.read(sql`${where} order by id limit ${limit}`);
  }

  /** Returns the users that changed after `revision`, in revision order. */
  changedAfter(revision: number, limit: number): Promise<UserRow[]> {
    return this.read(sql`revision > ${revision} order by revision limit ${limit}`);
  }

  /** Inserts or updates a user, and replaces the user's memberships. */
  static async save(session: Session, row: UserRow): Promise<void> {
    await session.run(sql`insert into sluice.users (id, email, settings, created_at, deleted_at, revision)
      values (${join([row.id, row.email, row.settings, row.created_at, row.deleted_at, row.revision])})
      on conflict (id) do update set email = excluded.email, settings = excluded.settings,
        deleted_at = excluded.deleted_at, revision = excluded.revision`);
    await session.run(sql`delete from sluice.members where user_id = ${row.id}`);
    const members = row.memberships.map(
      ({ team, settings, source, created_at }) => sql`(${join([row.id, team, settings, source, created_at])})`,
    );
    if (members.length > 0)
      await session.run(
        sql`insert into sluice.members (user_id, team, settings, source, created_at) values ${join(members)}`,
      );
  }

  /** Removes the memberships of a deleted team. No replica needs to learn of it, since the team's id is never reused. */
  static async deleteMembersOf(session: Session, teamId: string): Promise<void> {
    await session.run(sql`delete from sluice.members where team = ${teamId}`);
  }

  /** Users are read before their memberships, so memberships are never older than the revision that they come with. */
  private async read(where: Sql): Promise<UserRow[]> {
    const rows = await this.runner.rows<Omit<UserRow, 'memberships'>>(sql`select * from sluice.users where ${where}`);
    // The fields are named, because a spread would give each cached row a V8 shape of its own.
    const users = new Map(
      rows.map(({ id, email, settings, created_at, deleted_at, revision }) => [
        id,
        { id, email, settings, created_at, deleted_at, revision, memberships: [] as MemberRow[] },
      ]),
    );
    const members = await readInBatches<MemberRow>([...users.keys()], (batch) =>
      this.runner.rows(sql`select * from sluice.members where user_id in (${join(batch)}) order by team`),
    );
    for (const member of members) users.get(member.user_id)?.memberships.push(member);
    return [...users.values()];
  }

  private matching({ id, teamId, email, search }: UserFilter): Sql {
    const json = new SettingsSql(this.runner);
    return allOf(
      sql`deleted_at is null`,
      equals('id', id),
      equals('email', email && normaliseEmail(email)),
      teamId !== undefined && sql`id in (select user_id from sluice.members where team = ${teamId})`,
      search !== undefined &&
        sql`(${json.contains(sql`email`, normaliseEmail(search))} or ${json.contains(sql`lower(settings)`, sql`lower(${search})`)})`,
    );
  }
}
