import { Injectable } from '@nestjs/common';
import { Database } from '@sluice/storage';
import { AuditRepository, type AuditFilter, type AuditRow } from './audit/audit.repository';
import { AccountTransaction } from './account-transaction';
import { AccountDirectory } from './account-directory';
import { CustomerRepository } from './customers/customer.repository';
import { KeyRepository } from './keys/key.repository';
import { TeamRepository } from './teams/team.repository';
import { UserIdentityRepository } from './users/user-identity.repository';
import { UserRepository } from './users/user.repository';

/** Reads and changes the stored accounts and audit entries directly in the database, with no cache. */
@Injectable()
export class AccountStore {
  readonly keys: KeyRepository;
  readonly teams: TeamRepository;
  readonly users: UserRepository;
  readonly identities: UserIdentityRepository;
  readonly customers: CustomerRepository;

  constructor(
    private readonly database: Database,
    private readonly directory: AccountDirectory,
  ) {
    this.keys = new KeyRepository(database);
    this.teams = new TeamRepository(database);
    this.users = new UserRepository(database);
    this.identities = new UserIdentityRepository(database);
    this.customers = new CustomerRepository(database);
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

  /** Runs a query that may read every user as a report. */
  scanUsers<T>(query: (users: UserRepository) => Promise<T>): Promise<T> {
    return this.database.report((session) => query(new UserRepository(session)));
  }

  /** Returns one page of the audit trail, newest first. */
  audit(filter: AuditFilter): Promise<AuditRow[]> {
    return this.database.report((session) => new AuditRepository(session).list(filter));
  }
}
