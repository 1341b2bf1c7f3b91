import { Injectable } from '@nestjs/common';
import {
  AccountDirectory,
  AccountStore,
  CustomerEditor,
  customerSettings,
  type AccountTransaction,
  type CustomerInput,
  type CustomerRow,
  type CustomerSettings,
} from '@sluice/accounts';
import { withDefaults } from '@sluice/config';
import { SHARED_SCOPE, conflict, customerCode, customerId, notFound, periodAt } from '@sluice/core';
import { scopedSpendOf, shareCustomerSpend } from '@sluice/ledger';
import { Database } from '@sluice/storage';
import { periodOf } from '../../accounts/durations';
import type { Settings } from '../../accounts/facts';
import type { Fields } from '../../accounts/fields';
import { budgetTableOf } from '../budget-columns';
import { MAX_UNPAGED, checkUnpaged } from '../pages';
import { spendInput, withBudgetRow } from '../policy-input';
import { required, withoutKeys, type Actor } from '../request-input';
import { Transactions, setSpend } from '../transactions';
import { Views } from '../views';

type Customer = Pick<CustomerRow, 'code' | 'end_user' | 'settings'>;

/** LiteLLM's customers, each of which is a record for every team, with one budget that the teams share. */
@Injectable()
export class Customers {
  constructor(
    private readonly editor: CustomerEditor,
    private readonly store: AccountStore,
    private readonly database: Database,
    private readonly directory: AccountDirectory,
    private readonly transactions: Transactions,
    private readonly views: Views,
  ) {}

  async create(actor: Actor, fields: Fields): Promise<object> {
    const [id, spend] = [required(fields, 'user_id'), fields.dollars('spend') || undefined];
    const create = async (change: AccountTransaction): Promise<CustomerRow> => {
      if (await change.customers.find(customerCode(id), ''))
        throw conflict('customer_exists', 'This customer already exists.');
      return this.save(change, actor, id, fields, spend);
    };
    return this.view(await this.transactions.run(actor, create, spend));
  }

  async update(actor: Actor, fields: Fields): Promise<object> {
    const [{ end_user }, spend] = [await this.find(required(fields, 'user_id')), fields.dollars('spend')];
    fields.ignore('litellm_budget_table');
    return this.view(
      await this.transactions.run(actor, (change) => this.save(change, actor, end_user, fields, spend), spend),
    );
  }

  /** A record that only blocks is not shared, so the customer has its teams' defaults again once it is unblocked. */
  async block(actor: Actor, ids: readonly string[], blocked: boolean): Promise<object[]> {
    const rows = await this.transactions.run(actor, async (change) => {
      const saved: CustomerRow[] = [];
      for (const id of ids) {
        const row = await change.customers.find(customerCode(id), '');
        if (row !== undefined) saved.push(await this.editor.update(change, row, { blocked }));
        else if (blocked) saved.push(await this.editor.create(change, id, undefined, { blocked }));
      }
      return saved;
    });
    return this.describe(rows);
  }

  /** If any of the customers has no record, nothing changes. */
  delete(actor: Actor, ids: readonly string[]): Promise<void> {
    return this.transactions.run(actor, async (change) => {
      for (const id of ids) await this.editor.delete(change, await this.editor.find(change, id, undefined));
    });
  }

  async info(id: string): Promise<object> {
    return this.view(await this.find(id));
  }

  async list(): Promise<object[]> {
    const rows = await this.store.customers.list({ team: '' }, undefined, MAX_UNPAGED + 1);
    checkUnpaged(rows.length, 'Use /admin/v1/customers.');
    return this.describe(rows);
  }

  /** LiteLLM creates a customer at its first request, so one that has spend exists even without a record. */
  private async find(id: string): Promise<Customer> {
    const code = customerCode(id);
    const row = await this.store.customers.find(code, '');
    if (row !== undefined) return row;
    await this.views.catchUp();
    if ((await scopedSpendOf(this.database, code, 0)).length === 0) throw notFound('customer', withoutKeys(id));
    return { code, end_user: id, settings: '{}' };
  }

  private async save(
    change: AccountTransaction,
    actor: Actor,
    id: string,
    fields: Fields,
    spend: number | null | undefined,
  ): Promise<CustomerRow> {
    const row = await change.customers.find(customerCode(id), '');
    const before: CustomerSettings = row ? customerSettings(row) : {};
    const own = { name: fields.text('alias'), blocked: fields.flag('blocked') ?? undefined, shared: true };
    const policy = await withBudgetRow(
      change,
      before,
      spendInput(fields, before, { budget_id: fields.text('budget_id') }),
    );
    const input = { ...policy, ...own } as CustomerInput;
    const saved = await (row
      ? this.editor.update(change, row, input)
      : this.editor.create(change, id, undefined, input));
    if (!before.shared) await shareCustomerSpend(change.session, saved.code);
    await setSpend(change, actor, { kind: 'customer', name: id, ...this.account(saved) }, spend);
    return saved;
  }

  private account(row: Customer): { id: string; settings: Settings & CustomerSettings } {
    const { customerDefaults } = this.directory.named.organization.policy;
    return {
      id: customerId(row.code, SHARED_SCOPE),
      settings: withDefaults(customerSettings(row), customerDefaults),
    };
  }

  private async view(row: Customer): Promise<object> {
    return (await this.describe([row]))[0] as object;
  }

  private async describe(rows: readonly Customer[]): Promise<object[]> {
    const accounts = rows.map((row) => this.account(row));
    const spends = await this.views.spends('customer', accounts);
    const views: object[] = [];
    for (const [i, { code, end_user }] of rows.entries()) {
      const { settings } = accounts[i] as (typeof accounts)[number];
      const { start } = periodAt(periodOf(settings), Date.now());
      const days = settings.shared ? undefined : await scopedSpendOf(this.database, code, start);
      views.push({
        user_id: end_user,
        alias: settings.name ?? null,
        blocked: settings.blocked ?? false,
        ...spends[i],
        ...(days && { spend: days.reduce((sum, { spent }) => sum + spent, 0) / 1e9 }),
        ...{ allowed_model_region: null, default_model: null },
        ...budgetTableOf(settings),
      });
    }
    return views;
  }
}
