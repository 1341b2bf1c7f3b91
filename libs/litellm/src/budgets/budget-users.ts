import { applyPatch, type AccountTransaction, type QueryRunner } from '@sluice/accounts';
import type { OrganizationSettings } from '@sluice/config';
import { ORGANIZATION_ID } from '@sluice/core';
import type { Settings } from '../accounts/facts';
import { compact } from '../stored-json';
import { BudgetRepository, budgetSettings } from './budget.repository';
import { inherit, inheritable } from './inherit';

/** Batches are small, because every other change to an account waits for each batch's transaction. */
const BATCH = 100;

/** Copies a budget's values to one account. The account is read again, since it may have changed since it was found. */
type Update = (change: AccountTransaction, budget: Settings) => Promise<void>;

/** Copies a budget's current values to the keys, customers and tags that refer to it. It is safe to run again. */
export async function updateBudgetUsers(
  id: string,
  reader: QueryRunner,
  transaction: (work: (change: AccountTransaction) => Promise<void>) => Promise<void>,
): Promise<void> {
  for await (const updates of budgetUsers(id, reader))
    await transaction(async (change) => {
      const row = await new BudgetRepository(change.session).find(id);
      if (row !== undefined) for (const update of updates) await update(change, budgetSettings(row));
    });
}

export async function isBudgetInUse(id: string, reader: QueryRunner): Promise<boolean> {
  return !(await budgetUsers(id, reader).next()).done;
}

/** Makes a budget the default of every customer, in the stored organization. Does nothing until the budget exists. */
export async function applyCustomerDefault(change: AccountTransaction, id: string): Promise<void> {
  const row = await new BudgetRepository(change.session).find(id);
  if (row === undefined) return;
  const { budget, budgets, ...limits } = inheritable(budgetSettings(row));
  const before = await change.named.find('organization', ORGANIZATION_ID);
  const { after, changes } = applyPatch<OrganizationSettings>(JSON.parse(before?.settings ?? '{}') as object, {
    customer_budget: budget ?? null,
    customer_limits: Object.keys(limits).length === 0 ? null : limits,
  });
  if (Object.keys(changes).length === 0) return;
  const blank = { kind: 'organization', name: ORGANIZATION_ID, created_at: change.time, deleted_at: null } as const;
  await change.saveNamed(
    { ...blank, ...before, settings: JSON.stringify(after) },
    { action: 'organization.update', changes },
  );
}

/** Returns the audit trail's description of a change from one set of settings to another. */
export function changesBetween(before: object, after: object): object {
  const [from, to] = [before, after].map((settings) => compact(settings) as Record<string, unknown>);
  const names = Object.keys({ ...from, ...to }).filter(
    (name) => JSON.stringify(from?.[name]) !== JSON.stringify(to?.[name]),
  );
  return Object.fromEntries(names.map((name) => [name, { from: from?.[name] ?? null, to: to?.[name] ?? null }]));
}

async function* budgetUsers(id: string, reader: QueryRunner): AsyncGenerator<Update[]> {
  const budgets = new BudgetRepository(reader);
  yield* inBatches(id, 'key.update', {
    page: (after) => budgets.keysNaming(id, after, BATCH),
    keyOf: (row) => row.id,
    find: (change, keyId) => change.keys.findById(keyId),
    save: (change, row, event) => change.saveKey(row, event),
  });
  yield* inBatches(id, 'customer.update', {
    page: (after) => budgets.customersNaming(id, after, BATCH),
    keyOf: (row) => row.code,
    find: (change, code) => change.customers.find(code, ''),
    save: (change, row, event) => change.saveCustomer(row, event),
  });
  yield* inBatches(id, 'tag.update', {
    page: (after) => budgets.tagsNaming(id, after, BATCH),
    keyOf: (row) => row.name,
    find: (change, name) => change.named.find('tag', name),
    save: (change, row, event) => change.saveNamed(row, event),
  });
}

interface Table<Row> {
  page(after: string): Promise<Row[]>;
  keyOf(row: Row): string;
  find(change: AccountTransaction, key: string): Promise<Row | undefined>;
  save(change: AccountTransaction, row: Row, event: { action: string; changes: object }): Promise<unknown>;
}

async function* inBatches<Row extends { readonly settings: string }>(
  id: string,
  action: string,
  table: Table<Row>,
): AsyncGenerator<Update[]> {
  const settingsOf = (row: Row): Settings => JSON.parse(row.settings) as Settings;
  const isUser = (row: Row): boolean => settingsOf(row).litellm?.budget_id === id;
  const toUpdate =
    (key: string): Update =>
    async (change, budget) => {
      const row = await table.find(change, key);
      if (row === undefined || !isUser(row)) return;
      const after = inherit(settingsOf(row), budget);
      const changes = changesBetween(settingsOf(row), after);
      if (Object.keys(changes).length > 0)
        await table.save(change, { ...row, settings: JSON.stringify(after) }, { action, changes });
    };
  for (let after: string | undefined = ''; after !== undefined;) {
    const rows: Row[] = await table.page(after);
    const updates = rows.filter(isUser).map((row) => toUpdate(table.keyOf(row)));
    if (updates.length > 0) yield updates;
    after = rows.length < BATCH ? undefined : table.keyOf(rows[BATCH - 1] as Row);
  }
}
