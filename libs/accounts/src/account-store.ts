import { Injectable } from '@nestjs/common';
import { Database } from '@sluice/storage';
import { AuditRepository, type AuditFilter, type AuditRow } from './audit/audit.repository';
import { AccountTransaction } from './account-transaction';
import { AccountDirectory } from './account-directory';
import { KeyRepository } from './keys/key.repository';
import { TeamRepository } from './teams/team.repository';

/** Reads and changes the stored keys, teams and audit entries directly in the database, with no cache. */
@Injectable()
export class AccountStore {
  readonly keys: KeyRepository;
  readonly teams: TeamRepository;

  constructor(
    private readonly database: Database,
    private readonly directory: AccountDirectory,
  ) {
    this.keys = new KeyRepository(database);
    this.teams = new TeamRepository(database);
  }

  /** Runs `work` as one transaction, with no other change running. The change is in effect on this replica on return. */
  async transaction<T>(actor: string, work: (transaction: AccountTransaction) => Promise<T>): Promise<T> {
    // The work may need the id of a declared team, which cannot be assigned inside this transaction.
    await this.directory.resolveIds();
    const result = await this.database.transaction(async (session) =>
      work(await AccountTransaction.begin(session, actor)),
    );
    // The change has been committed, so it must not be reported as failed. If this sync fails, polling catches up.
    await this.directory.sync().catch(() => undefined);
    return result;
  }

  /** Runs a query that may read every key as a report, so that it cannot hold up the lookups of requests. */
  scanKeys<T>(query: (keys: KeyRepository) => Promise<T>): Promise<T> {
    return this.database.report((session) => query(new KeyRepository(session)));
  }

  /** Returns one page of the audit trail, newest first. */
  audit(filter: AuditFilter): Promise<AuditRow[]> {
    return this.database.report((session) => new AuditRepository(session).list(filter));
  }
}
