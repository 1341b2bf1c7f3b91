import { sql, type Session } from '@sluice/storage';
import type { QueryRunner } from '../query-runner';

/** The `revision` table, whose only row counts the changes to accounts. */
export class RevisionRepository {
  constructor(private readonly runner: QueryRunner) {}

  async current(): Promise<number> {
    return (await this.runner.rows<{ value: number }>(sql`select value from sluice.revision`))[0]?.value ?? 0;
  }

  /** Locks the row until the transaction ends. Changes then commit in revision order, so replicas miss none. */
  static async lock(session: Session): Promise<void> {
    await session.run(sql`update sluice.revision set value = value`);
  }

  static async set(session: Session, revision: number): Promise<void> {
    await session.run(sql`update sluice.revision set value = ${revision}`);
  }
}
