import { allOf, equals, join, sql, type Session } from '@sluice/storage';
import type { QueryRunner } from '../query-runner';

export interface AuditRow {
  /** The revision that the change created. */
  readonly id: number;
  readonly time: number;
  /** The id of the key or the person that made the change. */
  readonly actor: string;
  readonly action: string;
  readonly target: string;
  /** The team's id. */
  readonly team: string | null;
  /** JSON in the form `{field: {from, to}}`. */
  readonly changes: string;
}

const FILTER_COLUMNS = ['team', 'target', 'actor', 'action'] as const;

export interface AuditFilter extends Partial<Record<(typeof FILTER_COLUMNS)[number], string>> {
  /** The id of the last entry on the previous page. */
  readonly after: number | undefined;
  readonly limit: number;
}

/** The `audit` table, which has one entry for each revision. */
export class AuditRepository {
  constructor(private readonly runner: QueryRunner) {}

  /** Returns one page of entries, newest first. */
  list(filter: AuditFilter): Promise<AuditRow[]> {
    const where = allOf(
      ...FILTER_COLUMNS.map((column) => equals(column, filter[column])),
      filter.after !== undefined && sql`id < ${filter.after}`,
    );
    return this.runner.rows(sql`select * from sluice.audit where ${where} order by id desc limit ${filter.limit}`);
  }

  static async insert(session: Session, { id, time, actor, action, target, team, changes }: AuditRow): Promise<void> {
    await session.run(sql`insert into sluice.audit (id, time, actor, action, target, team, changes)
      values (${join([id, time, actor, action, target, team, changes])})`);
  }
}
