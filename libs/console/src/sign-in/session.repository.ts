import { Injectable } from '@nestjs/common';
import type { SessionRole } from '@sluice/config';
import { Database, join, sql, type Session } from '@sluice/storage';

/**
 * Creating more sessions than this ends the person's oldest one. Everyone who uses the master key counts as one person.
 */
const MAX_PER_PERSON = 100;

export interface SessionRow {
  /** The hex SHA-256 of the cookie's token. */
  readonly hash: string;
  /** An HMAC that ties the session to the master key or the identity provider that it was created with. */
  readonly proof: string;
  readonly method: 'master_key' | 'oidc';
  /** The person's id in the audit trail and the ledger. */
  readonly person: string;
  readonly name: string;
  /** Null for the master key, and for a session that an earlier release began. */
  readonly user_id: string | null;
  /** A JSON array of the person's groups that give a role. */
  readonly member_of: string;
  /** The role that the person has chosen, within `team` if that is set. */
  readonly role: SessionRole;
  readonly team: string | null;
  readonly created_at: number;
  readonly expires_at: number;
}

export function groupsOf({ member_of }: SessionRow): string[] {
  return JSON.parse(member_of) as string[];
}

/** The `sign_ins` table, which holds the console's sessions. Nothing caches it, so a deletion applies to every replica. */
@Injectable()
export class SessionRepository {
  constructor(private readonly database: Database) {}

  /** Inserts a session, and deletes those that have expired or are over the person's limit. */
  async insert(transaction: Session, row: SessionRow): Promise<void> {
    const { hash, proof, method, person, name, member_of, role, team, created_at, expires_at, user_id } = row;
    await transaction.run(sql`delete from sluice.sign_ins where expires_at <= ${created_at}`);
    await transaction.run(sql`delete from sluice.sign_ins where person = ${person} and hash not in (
      select hash from sluice.sign_ins where person = ${person} order by created_at desc limit ${MAX_PER_PERSON - 1})`);
    await transaction.run(sql`
      insert into sluice.sign_ins (hash, proof, method, person, name, member_of, role, team, created_at, expires_at, user_id)
      values (${join([hash, proof, method, person, name, member_of, role, team, created_at, expires_at, user_id])})`);
  }

  async find(hash: string): Promise<SessionRow | undefined> {
    const query = sql`select * from sluice.sign_ins where hash = ${hash} and expires_at > ${Date.now()}`;
    return (await this.database.rows<SessionRow>(query))[0];
  }

  async setRole(hash: string, { role, team }: Pick<SessionRow, 'role' | 'team'>): Promise<void> {
    const statement = sql`update sluice.sign_ins set role = ${role}, team = ${team} where hash = ${hash}`;
    await this.database.use((session) => session.run(statement));
  }

  async delete(hash: string): Promise<void> {
    await this.database.use((session) => session.run(sql`delete from sluice.sign_ins where hash = ${hash}`));
  }
}
