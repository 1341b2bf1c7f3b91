import { allOf, equals, join, sql, type Session, type Sql } from '@sluice/storage';
import { readInBatches, type QueryRunner } from '../query-runner';
import type { CustomerRow } from './customer-row';

export interface CustomerFilter {
  /** A team's id, or the empty string for the records that apply in every team. */
  readonly team?: string;
  /** The start of the customers' codes. */
  readonly codePrefix?: string;
}

/** The `customers` table. A deleted record keeps its row, so that replicas learn of the deletion. */
export class CustomerRepository {
  constructor(private readonly runner: QueryRunner) {}

  /** Finds a record, unless it has been deleted. */
  async find(code: string, team: string): Promise<CustomerRow | undefined> {
    const query = sql`select * from sluice.customers where code = ${code} and team = ${team} and deleted_at is null`;
    return (await this.runner.rows<CustomerRow>(query))[0];
  }

  /** Finds the records of these customers in all teams, including deleted records. */
  findByCodes(codes: readonly string[]): Promise<CustomerRow[]> {
    return readInBatches(codes, (batch) =>
      this.runner.rows(sql`select * from sluice.customers where code in (${join(batch)})`),
    );
  }

  /** Returns one page of records, ordered by code and team. `after` has those of the last record before it. */
  list(filter: CustomerFilter, after: readonly [string, string] | undefined, limit: number): Promise<CustomerRow[]> {
    const where = allOf(matching(filter), after && sql`(code, team) > (${join(after)})`);
    return this.runner.rows(sql`select * from sluice.customers where ${where} order by code, team limit ${limit}`);
  }

  /** Returns the codes that follow `after`, in order. A code appears once for each of its records. */
  async codesAfter(after: string, limit: number): Promise<string[]> {
    const query = sql`select code from sluice.customers where code > ${after} order by code limit ${limit}`;
    return (await this.runner.rows<{ code: string }>(query)).map(({ code }) => code);
  }

  /** Returns the records that changed after `revision`, in revision order. */
  changedAfter(revision: number, limit: number): Promise<CustomerRow[]> {
    return this.runner.rows(
      sql`select * from sluice.customers where revision > ${revision} order by revision limit ${limit}`,
    );
  }

  static async save(session: Session, row: CustomerRow): Promise<void> {
    await session.run(sql`insert into sluice.customers (code, team, end_user, settings, created_at, deleted_at, revision)
      values (${join([row.code, row.team, row.end_user, row.settings, row.created_at, row.deleted_at, row.revision])})
      on conflict (code, team) do update set settings = excluded.settings, created_at = excluded.created_at,
        deleted_at = excluded.deleted_at, revision = excluded.revision`);
  }
}

function matching({ team, codePrefix }: CustomerFilter): Sql {
  return allOf(
    sql`deleted_at is null`,
    equals('team', team),
    // The index of teams leaves out the records for every team, and is used only if the query says so too.
    Boolean(team) && sql`team <> ''`,
    codePrefix !== undefined && sql`code >= ${codePrefix} and code < ${`${codePrefix}\x7f`}`,
  );
}
