import { SettingsSql, type CustomerRow, type KeyRow, type NamedAccountRow, type QueryRunner } from '@sluice/accounts';
import { Sql, join, sql, type Session } from '@sluice/storage';
import type { Settings } from '../accounts/facts';

/** One of LiteLLM's reusable budgets. */
export interface BudgetRow {
  readonly id: string;
  /** JSON. Read it with `budgetSettings`. */
  readonly settings: string;
  readonly created_at: number;
  readonly deleted_at: number | null;
}

export function budgetSettings({ settings }: BudgetRow): Settings {
  return JSON.parse(settings) as Settings;
}

/** The `litellm_budgets` table. A deleted budget keeps its row, so that an import does not create it again. */
export class BudgetRepository {
  constructor(private readonly runner: QueryRunner) {}

  /** Finds a budget, unless it has been deleted. */
  async find(id: string): Promise<BudgetRow | undefined> {
    return (await this.findByIds([id])).find(({ deleted_at }) => deleted_at === null);
  }

  /** Finds the budgets with these ids, including deleted budgets. */
  async findByIds(ids: readonly string[]): Promise<BudgetRow[]> {
    return ids.length === 0
      ? []
      : this.runner.rows(sql`select * from sluice.litellm_budgets where id in (${join(ids)})`);
  }

  list(limit: number): Promise<BudgetRow[]> {
    return this.runner.rows(
      sql`select * from sluice.litellm_budgets where deleted_at is null order by id limit ${limit}`,
    );
  }

  // The next three methods search settings as text, so a result may only mention the budget in its metadata.

  keysNaming(id: string, after: string, limit: number): Promise<KeyRow[]> {
    return this.runner.rows(sql`select * from sluice.keys
      where id > ${after} and revoked_at is null and ${this.names(id)} order by id limit ${limit}`);
  }

  customersNaming(id: string, after: string, limit: number): Promise<CustomerRow[]> {
    return this.runner.rows(sql`select * from sluice.customers
      where code > ${after} and team = '' and deleted_at is null and ${this.names(id)} order by code limit ${limit}`);
  }

  tagsNaming(id: string, after: string, limit: number): Promise<NamedAccountRow[]> {
    return this.runner.rows(sql`select * from sluice.named_accounts
      where kind = 'tag' and name > ${after} and deleted_at is null and ${this.names(id)} order by name limit ${limit}`);
  }

  static async save(session: Session, { id, settings, created_at, deleted_at }: BudgetRow): Promise<void> {
    await session.run(sql`insert into sluice.litellm_budgets (id, settings, created_at, deleted_at)
      values (${join([id, settings, created_at, deleted_at])}) on conflict (id)
      do update set settings = excluded.settings, created_at = excluded.created_at, deleted_at = excluded.deleted_at`);
  }

  private names(id: string): Sql {
    return new SettingsSql(this.runner).contains(sql`settings`, `"budget_id":${JSON.stringify(id)}`);
  }
}
