import { validateSync } from 'class-validator';
import { GrantInput, edit } from '@sluice/admin';
import type { CatalogSnapshot } from '@sluice/catalog';
import type { Changes, Facts, Settings } from '../accounts/facts';
import type { Fields } from '../accounts/fields';
import type { HolderKind } from '../accounts/model-lists';
import { readGrant } from '../accounts/read-grant';
import { refuse } from './given';

/** A script that reads a row, edits it and sends it back has these. */
const ECHOED = ['created_at', 'created_by', 'updated_at', 'updated_by', 'budget_reset_at'];

/**
 * The request as input for the admin API's services, held to the same bounds as their own. It refuses any field that
 * has not been read by now.
 */
export function grantInput(
  fields: Fields,
  kind: HolderKind,
  before: Settings,
  snapshot: CatalogSnapshot,
  own: Changes<Facts>,
): Changes<Settings> {
  const { grant, facts, unapplied } = readGrant(fields, kind, before, snapshot);
  for (const name of unapplied) refuse(name, 'is not supported by Sluice');
  for (const name of ['rpm_limit_type', 'tpm_limit_type']) fields.choice(name, ['best_effort_throughput']);
  fields.ignore(...ECHOED);
  fields.refuseUnread();
  const { models, metadata, guardrails } = grant;
  const [error] = validateSync(Object.assign(new GrantInput(), { models, metadata, guardrails }));
  if (error !== undefined) refuse(error.property, `must be ${Object.values(error.constraints ?? {})[0]}`);
  return { ...grant, ...withFacts(before, { ...facts, ...own }) };
}

export function withFacts(before: Settings, changes: Changes<Facts>): Changes<Settings> {
  const { after } = edit<Facts>(before.litellm ?? {}, changes);
  return { litellm: Object.keys(after).length === 0 ? null : after };
}

/** Counters never fall, and the ledger is the only account of what was spent. */
export function checkSpendStays(fields: Fields, spend: number): void {
  if ((fields.dollars('spend') ?? spend) !== spend)
    refuse('spend', 'cannot be changed, since it comes from the ledger. Raise max_budget instead');
}
