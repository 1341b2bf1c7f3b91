import { allOf, equals, join, sql, type Session, type Sql } from '@sluice/storage';
import type { QueryRunner } from '../query-runner';
import { SettingsSql } from '../settings-sql.repository';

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

const FILTER_COLUMNS = ['team', 'target', 'action'] as const;

export interface AuditFilter extends Partial<Record<(typeof FILTER_COLUMNS)[number], string>> {
  /** An actor's id, or a person's address without `user:`. */
  readonly actor?: string;
  /** Part of the actor or the target, or of the name or the address of the key or the user that either is. */
  readonly search?: string;
  /** The team among whose keys and members `search` looks for names, if the requester may see no others. */
  readonly namesOf?: string;
  readonly from?: number;
  readonly to?: number;
  /** The id of the last entry on the previous page. */
  readonly after: number | undefined;
  readonly limit: number;
}

/** The `audit` table, which has one entry for each revision. */
export class AuditRepository {
  constructor(private readonly runner: QueryRunner) {}

  /** Returns one page of entries, newest first. */
  list(filter: AuditFilter): Promise<AuditRow[]> {
    const { actor, search, from, to } = filter;
    const where = allOf(
      ...FILTER_COLUMNS.map((column) => equals(column, filter[column])),
      actor !== undefined && sql`(actor = ${actor} or lower(actor) = lower(${`user:${actor}`}))`,
      from !== undefined && sql`time >= ${from}`,
      to !== undefined && sql`time < ${to}`,
      search !== undefined && this.matches(search, filter.namesOf),
      filter.after !== undefined && sql`id < ${filter.after}`,
    );
    return this.runner.rows(sql`select * from sluice.audit where ${where} order by id desc limit ${filter.limit}`);
  }

  static async insert(session: Session, { id, time, actor, action, target, team, changes }: AuditRow): Promise<void> {
    await session.run(sql`insert into sluice.audit (id, time, actor, action, target, team, changes)
      values (${join([id, time, actor, action, target, team, changes])})`);
  }

  private matches(text: string, teamId: string | undefined): Sql {
    const json = new SettingsSql(this.runner);
    const keys = sql`select id from sluice.keys where ${allOf(equals('team', teamId), json.nameContains(text))}`;
    const tests = [
      json.containsInAnyCase(sql`actor`, text),
      json.containsInAnyCase(sql`target`, text),
      sql`target in (${keys})`,
      sql`actor in (${keys})`,
      sql`target in (${json.usersMatching(text, teamId)})`,
    ];
    return sql`(${join(tests, ' or ')})`;
  }
}
