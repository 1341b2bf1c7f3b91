import { Injectable } from '@nestjs/common';
import { Directory, Registry } from '@sluice/accounts';
import type { Role } from '@sluice/config';
import { Database, join, sql } from '@sluice/storage';

/** One more ends the oldest. All who use the master key are one person. */
const MAX_PER_PERSON = 100;

export interface SignInRow {
  /** The hex SHA-256 of the cookie's token. */
  readonly hash: string;
  /** Ties it to the master key or the identity provider that let it in. */
  readonly proof: string;
  readonly method: 'master_key' | 'oidc';
  /** As the audit trail and the ledger name them. */
  readonly person: string;
  readonly name: string;
  /** A JSON array of those of the person's groups that give a role. */
  readonly member_of: string;
  /** The seat that was chosen. */
  readonly role: Role;
  readonly team: string | null;
  readonly created_at: number;
  readonly expires_at: number;
}

/** No replica keeps a copy, so what ends here has ended on all of them. */
@Injectable()
export class SignInStore {
  constructor(
    private readonly database: Database,
    private readonly registry: Registry,
    private readonly directory: Directory,
  ) {}

  /** `facts` go in its audit entry. */
  add(row: SignInRow, facts: Readonly<Record<string, string>>): Promise<void> {
    const { hash, proof, method, person, name, member_of, role, team, created_at, expires_at } = row;
    const changes = Object.entries({ method, role, ...facts }).map(
      ([field, to]) => [field, { from: null, to }] as const,
    );
    return this.registry.change(person, async (change) => {
      const { session } = change;
      await session.run(sql`delete from sluice.sign_ins where expires_at <= ${created_at}`);
      await session.run(sql`delete from sluice.sign_ins where person = ${person} and hash not in (
        select hash from sluice.sign_ins where person = ${person} order by created_at desc limit ${MAX_PER_PERSON - 1})`);
      await session.run(sql`
        insert into sluice.sign_ins (hash, proof, method, person, name, member_of, role, team, created_at, expires_at)
        values (${join([hash, proof, method, person, name, member_of, role, team, created_at, expires_at])})`);
      const teamId = team === null ? null : (this.directory.team(team)?.id ?? null);
      await change.audit('console', teamId, { action: 'console.sign_in', changes: Object.fromEntries(changes) });
    });
  }

  async find(hash: string): Promise<SignInRow | undefined> {
    const query = sql`select * from sluice.sign_ins where hash = ${hash} and expires_at > ${Date.now()}`;
    return (await this.database.rows<SignInRow>(query))[0];
  }

  async setSeat(hash: string, { role, team }: Pick<SignInRow, 'role' | 'team'>): Promise<void> {
    const statement = sql`update sluice.sign_ins set role = ${role}, team = ${team} where hash = ${hash}`;
    await this.database.use((session) => session.run(statement));
  }

  async remove(hash: string): Promise<void> {
    await this.database.use((session) => session.run(sql`delete from sluice.sign_ins where hash = ${hash}`));
  }
}
