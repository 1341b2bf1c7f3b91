import { allOf, equals, join, sql, type Session } from '@sluice/storage';
import { readInBatches, type QueryRunner } from '../query-runner';

/** Approving more logins than this deletes the user's oldest one, starting with those that do not work. */
const MAX_LOGINS_OF_USER = 20;

/** One run of `sluice login`. Ending it gives its user a new revision, which is how replicas learn of that. */
export interface LoginRow {
  readonly id: string;
  readonly user_id: string;
  /** The team's id. */
  readonly team: string | null;
  /** The name that the terminal gave for its machine. */
  readonly name: string | null;
  /** A hash of the approval's code and the terminal's challenge. Null once the code has been redeemed. */
  readonly approval: string | null;
  /** The hex SHA-256 of the secret that the terminal keeps. Null until the code has been redeemed. */
  readonly secret_hash: string | null;
  /** Signs the login's tokens, together with the master key. It never leaves the gateway. */
  readonly salt: string;
  readonly created_at: number;
  readonly expires_at: number;
  readonly ended_at: number | null;
}

/** The `logins` table. */
export class LoginRepository {
  constructor(private readonly runner: QueryRunner) {}

  findByIds(ids: readonly string[]): Promise<LoginRow[]> {
    return readInBatches(ids, (batch) =>
      this.runner.rows(sql`select * from sluice.logins where id in (${join(batch)})`),
    );
  }

  /** Returns a user's logins that work, newest first. */
  listWorking(userId: string, now: number): Promise<LoginRow[]> {
    return this.runner.rows(sql`select * from sluice.logins where user_id = ${userId} and expires_at > ${now}
      and ended_at is null and secret_hash is not null order by created_at desc`);
  }

  /** Inserts a login, and deletes those that have expired or are over the user's limit. */
  static async insert(session: Session, row: LoginRow): Promise<void> {
    const { id, user_id, team, name, approval, salt, created_at, expires_at } = row;
    await session.run(sql`delete from sluice.logins where expires_at <= ${created_at}`);
    await session.run(sql`delete from sluice.logins where user_id = ${user_id} and id not in (
      select id from sluice.logins where user_id = ${user_id}
      order by (ended_at is null and secret_hash is not null) desc, created_at desc limit ${MAX_LOGINS_OF_USER - 1})`);
    await session.run(sql`insert into sluice.logins (id, user_id, team, name, approval, salt, created_at, expires_at)
      values (${join([id, user_id, team, name, approval, salt, created_at, expires_at])})`);
  }

  /** Gives a login its secret. Returns false unless `approval` is right, unused and was given after `approvedAfter`. */
  static async redeem(
    session: Session,
    id: string,
    approval: string,
    secretHash: string,
    approvedAfter: number,
  ): Promise<boolean> {
    const changed = await session.run(sql`update sluice.logins set approval = null, secret_hash = ${secretHash}
      where id = ${id} and approval = ${approval} and ended_at is null and created_at > ${approvedAfter}`);
    return changed === 1;
  }

  /** Ends one of a user's logins, or all of them. */
  static async end(session: Session, userId: string, id: string | undefined, now: number): Promise<void> {
    const where = allOf(equals('user_id', userId), equals('id', id), sql`ended_at is null`);
    await session.run(sql`update sluice.logins set ended_at = ${now} where ${where}`);
  }
}
