import { validateSync } from 'class-validator';
import { applyPatch } from '@sluice/accounts';
import type { CatalogSnapshot } from '@sluice/catalog';
import { PolicyFields } from '@sluice/config';
import type { Changes, Facts, Settings } from '../accounts/facts';
import type { Fields } from '../accounts/fields';
import type { LitellmKind } from '../accounts/model-lists';
import { readPolicy } from '../accounts/read-policy';
import { refuse } from './request-input';

/** Read-only fields that a script sends when it reads a row, edits it and sends it back. */
const ECHOED = ['created_at', 'created_by', 'updated_at', 'updated_by', 'budget_reset_at'];

/**
 * Converts a request into input for the key and team editors, with the admin API's bounds. Rejects any field that
 * has not been read by now.
 */
export function policyInput(
  fields: Fields,
  kind: LitellmKind,
  before: Settings,
  snapshot: CatalogSnapshot,
  own: Changes<Facts>,
): Changes<Settings> {
  const { policy, facts, unapplied } = readPolicy(fields, kind, before, snapshot);
  for (const name of unapplied) refuse(name, 'is not supported by Sluice');
  for (const name of ['rpm_limit_type', 'tpm_limit_type']) fields.choice(name, ['best_effort_throughput']);
  fields.ignore(...ECHOED);
  fields.refuseUnread();
  const { models, metadata, guardrails } = policy;
  const [error] = validateSync(Object.assign(new PolicyFields(), { models, metadata, guardrails }));
  if (error !== undefined) refuse(error.property, `must be ${Object.values(error.constraints ?? {})[0]}`);
  return { ...policy, ...withFacts(before, { ...facts, ...own }) };
}

export function withFacts(before: Settings, changes: Changes<Facts>): Changes<Settings> {
  const { after } = applyPatch<Facts>(before.litellm ?? {}, changes);
  return { litellm: Object.keys(after).length === 0 ? null : after };
}

/** Rejects a change to `spend`, because counters never decrease and the ledger is the only record of spend. */
export function checkSpendUnchanged(fields: Fields, spend: number): void {
  if ((fields.dollars('spend') ?? spend) !== spend)
    refuse('spend', 'cannot be changed, since it comes from the ledger. Raise max_budget instead');
}
