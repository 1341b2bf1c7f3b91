import { randomUUID } from 'node:crypto';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { AccountStore, applyPatch, type AccountTransaction, type QueryRunner } from '@sluice/accounts';
import { ConfigStore } from '@sluice/config';
import { conflict, isoTime, notFound } from '@sluice/core';
import { Database, repeat, type Sql } from '@sluice/storage';
import type { Settings } from '../../accounts/facts';
import type { Fields } from '../../accounts/fields';
import { applyCustomerDefault, isBudgetInUse, updateBudgetUsers } from '../../budgets/budget-users';
import { BudgetRepository, budgetSettings, type BudgetRow } from '../../budgets/budget.repository';
import { readLitellmSection } from '../../deployments/section';
import { limitsOf } from '../budget-columns';
import { MAX_UNPAGED, checkUnpaged } from '../pages';
import { spendInput } from '../policy-input';
import { refuse, required, withoutKeys, type Actor } from '../request-input';
import { Transactions } from '../transactions';

const CHECK_DEFAULT_MS = 1000;

/** LiteLLM's reusable budgets, which keys, customers and tags refer to by `budget_id`. */
@Injectable()
export class Budgets implements OnApplicationBootstrap, OnModuleDestroy {
  /** Runs each query as a report, because finding a budget's users reads every key and customer. */
  private readonly scanner: QueryRunner;
  /** The id of the budget that this process last made the customers' default. */
  private appliedDefault: string | undefined = undefined;
  private stop: (() => void) | undefined = undefined;

  constructor(
    private readonly database: Database,
    private readonly store: AccountStore,
    private readonly config: ConfigStore,
    private readonly transactions: Transactions,
  ) {
    this.scanner = {
      kind: database.kind,
      rows: <Row>(query: Sql) => database.report((session) => session.rows<Row>(query)),
    };
  }

  /** The check is repeated, because the database may be down now and a reload may name another budget. */
  async onApplicationBootstrap(): Promise<void> {
    await this.applyDefault().catch(() => undefined);
    this.stop = repeat(CHECK_DEFAULT_MS, () => this.applyDefault());
  }

  onModuleDestroy(): void {
    this.stop?.();
  }

  async create(actor: Actor, fields: Fields): Promise<object> {
    const id = fields.text('budget_id') ?? randomUUID();
    const row = await this.transactions.run(actor, async (change) => {
      if (await new BudgetRepository(change.session).find(id))
        throw conflict('budget_exists', 'This budget already exists.');
      return this.save(
        change,
        { id, settings: '{}', created_at: change.time, deleted_at: null },
        fields,
        'budget.create',
      );
    });
    return toView(row);
  }

  /** Returns once every account that refers to the budget has its new values. Repeating an interrupted update finishes it. */
  async update(actor: Actor, fields: Fields): Promise<object> {
    const id = required(fields, 'budget_id');
    const row = await this.transactions.run(actor, async (change) =>
      this.save(change, await find(change, id), fields, 'budget.update'),
    );
    await updateBudgetUsers(id, this.scanner, (work) => this.transactions.run(actor, work));
    return toView(row);
  }

  async delete(actor: Actor, id: string): Promise<object> {
    if (id === this.defaultId || (await isBudgetInUse(id, this.scanner)))
      throw conflict('budget_in_use', 'A key, a customer, a tag or the config still refers to this budget.');
    return this.transactions.run(actor, async (change) => {
      const row = await find(change, id);
      await change.audit(id, null, change.deletion('budget'));
      await BudgetRepository.save(change.session, { ...row, deleted_at: change.time });
      return toView(row);
    });
  }

  async info(ids: readonly string[]): Promise<object[]> {
    return (await new BudgetRepository(this.database).findByIds(ids))
      .filter((row) => row.deleted_at === null)
      .map(toView);
  }

  async list(): Promise<object[]> {
    const rows = await new BudgetRepository(this.scanner).list(MAX_UNPAGED + 1);
    checkUnpaged(rows.length, 'Use /budget/info.');
    return rows.map(toView);
  }

  private get defaultId(): string | undefined {
    return readLitellmSection(this.config.current).customerBudgetId;
  }

  private async applyDefault(): Promise<void> {
    const id = this.defaultId;
    if (id === undefined || id === this.appliedDefault || !this.database.isUp) return;
    await this.store.transaction('sluice config', (change) => applyCustomerDefault(change, id));
    this.appliedDefault = id;
  }

  private async save(
    change: AccountTransaction,
    before: BudgetRow,
    fields: Fields,
    action: string,
  ): Promise<BudgetRow> {
    fields.refuseAny(['budget_limits']);
    const { after, changes } = applyPatch<Settings>(budgetSettings(before), spendInput(fields, budgetSettings(before)));
    const isDefault = before.id === this.defaultId;
    if (isDefault && after.budgets) refuse('model_max_budget', "cannot be enforced in the customers' default budget");
    const row = { ...before, settings: JSON.stringify(after) };
    await change.audit(row.id, null, { action, changes });
    await BudgetRepository.save(change.session, row);
    if (isDefault) await applyCustomerDefault(change, row.id);
    return row;
  }
}

async function find({ session }: AccountTransaction, id: string): Promise<BudgetRow> {
  const row = await new BudgetRepository(session).find(id);
  if (row === undefined) throw notFound('budget', withoutKeys(id));
  return row;
}

function toView(row: BudgetRow): object {
  return { budget_id: row.id, ...limitsOf(budgetSettings(row)), created_at: isoTime(row.created_at), updated_at: null };
}
