import { validateSync } from 'class-validator';
import { applyPatch, type AccountTransaction } from '@sluice/accounts';
import type { CatalogSnapshot } from '@sluice/catalog';
import { PolicyFields } from '@sluice/config';
import type { Changes, Facts, Settings } from '../accounts/facts';
import type { Fields } from '../accounts/fields';
import type { LitellmKind } from '../accounts/model-lists';
import { readSpendPolicy, type Increase } from '../accounts/read-budgets';
import { readPolicy } from '../accounts/read-policy';
import { changesBetween } from '../budgets/budget-users';
import { BudgetRepository, budgetSettings } from '../budgets/budget.repository';
import { inherit } from '../budgets/inherit';
import { refuse } from './request-input';
import { toolsInput } from './tools-input';

/** Read-only fields that a script sends when it reads a row, edits it and sends it back. */
const ECHOED = ['created_at', 'created_by', 'updated_at', 'updated_by', 'budget_reset_at'];

export interface PolicyInput {
  readonly input: Changes<Settings>;
  readonly increase: Increase | null | undefined;
}

/**
 * Converts a request into input for the key, team and user editors, with the admin API's bounds. Rejects any field that
 * has not been read by now.
 */
export function policyInput(
  fields: Fields,
  kind: LitellmKind,
  before: Settings,
  snapshot: CatalogSnapshot,
  own: Changes<Facts>,
): PolicyInput {
  const { policy, facts, unapplied, increase } = readPolicy(fields, kind, before, snapshot);
  const { tools, object_permission } = kind === 'user' ? {} : toolsInput(fields, before, snapshot);
  for (const name of unapplied) refuse(name, 'is not supported by Sluice');
  for (const name of ['rpm_limit_type', 'tpm_limit_type']) fields.choice(name, ['best_effort_throughput']);
  fields.ignore(...ECHOED);
  fields.refuseUnread();
  const { models, metadata, guardrails } = policy;
  const [error] = validateSync(Object.assign(new PolicyFields(), { models, metadata, guardrails, tools }));
  if (error !== undefined) refuse(error.property, `must be ${Object.values(error.constraints ?? {})[0]}`);
  return { input: { ...policy, tools, ...withFacts(before, { ...facts, object_permission, ...own }) }, increase };
}

/** Converts a request into input for an account that has only budgets and limits. Rejects any unread field. */
export function spendInput(fields: Fields, before: Settings, own: Changes<Facts> = {}): Changes<Settings> {
  const { policy, facts } = readSpendPolicy(fields, before);
  fields.ignore(...ECHOED);
  fields.refuseUnread();
  return { ...policy, ...withFacts(before, { ...facts, ...own }) };
}

/** Adds to an editor's input what follows from the account's `budget_id`, and then its temporary increase. */
export async function withBudgetRow(
  change: AccountTransaction,
  before: Settings,
  input: Changes<Settings>,
  increase?: Increase | null,
): Promise<Changes<Settings>> {
  const own = settingsAfter(before, input);
  const id = own.litellm?.budget_id;
  const row = id === undefined ? undefined : await new BudgetRepository(change.session).find(id);
  if (row === undefined && id !== undefined && id !== before.litellm?.budget_id)
    refuse('budget_id', 'names no budget. Create it first');
  // An imported account keeps its values if its budget is missing.
  let after = row || (id === undefined && own.litellm?.inherited) ? inherit(own, row ? budgetSettings(row) : {}) : own;
  if (increase && after.budget === undefined) refuse('temp_budget_increase', 'needs a max_budget');
  if (increase !== undefined && after.budget) after = { ...after, budget: { ...after.budget, increase } };
  const added = Object.keys(changesBetween(own, after)).map((name) => {
    const value = after[name as keyof Settings] ?? null;
    // The editors patch a budget field by field, so only a null removes one of its fields.
    return [name, name === 'budget' && after.budget ? { alerts: null, increase: null, ...after.budget } : value];
  });
  return { ...input, ...(Object.fromEntries(added) as Changes<Settings>) };
}

export function settingsAfter(before: Settings, input: object): Settings {
  return applyPatch<Settings>(before, input).after;
}

export function withFacts(before: Settings, changes: Changes<Facts>): Changes<Settings> {
  const { after } = applyPatch<Facts>(before.litellm ?? {}, changes);
  return { litellm: Object.keys(after).length === 0 ? null : after };
}
