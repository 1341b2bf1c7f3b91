import { isDeepStrictEqual } from 'node:util';
import type { AccountTransaction, QueryRunner } from '@sluice/accounts';
import { carrySpend, spendToCarry } from '@sluice/ledger';
import { changesBetween } from '../budgets/budget-users';
import type { Imported } from '../accounts/facts';
import { compact } from '../stored-json';
import { merge, withReasons } from './merge';
import type { Kind, Report } from './report';
import type { AnySettings, Wanted } from './wanted';

/** One transaction of the import. A dry run has no `change`, and so can only report. */
export interface Batch {
  readonly reader: QueryRunner;
  readonly change: AccountTransaction | undefined;
}

/** The settings that an account ends up with. `changes` is for the audit trail, and is absent if there are none. */
export interface Resolved {
  readonly after: AnySettings;
  readonly changes: object | undefined;
}

/** Decides and reports what becomes of each account. */
export class Outcomes {
  constructor(
    /** The name of LiteLLM's database and schema. */
    readonly source: string,
    readonly report: Report,
  ) {}

  resolve(kind: Kind, wanted: Wanted, before: AnySettings | undefined, more: Pick<Imported, 'teams'> = {}): Resolved {
    const { settings, conflicts } = merge(withoutPlaceholders(before ?? {}), wanted, { source: this.source, ...more });
    const after = withReasons(settings, wanted.reasons);
    return { after, changes: this.record(kind, wanted, before, after, conflicts) };
  }

  /** Adds an account's outcome to the report, and returns the changes for the audit trail if there are any. */
  record(
    kind: Kind,
    { label, notes }: Pick<Wanted, 'label' | 'notes'>,
    before: AnySettings | undefined,
    after: AnySettings,
    conflicts: readonly string[],
  ): object | undefined {
    const { report } = this;
    const isChanged = !isDeepStrictEqual(before, compact(after));
    report.count(kind, before === undefined ? 'new' : isChanged ? 'changed' : 'unchanged');
    const reasons = after.litellm?.imported?.reasons.join('; ');
    if (after.blocked) report.count(kind, 'blocked');
    if (reasons)
      report.add(
        after.blocked ? 'Blocked' : 'Kept as in Sluice',
        `${label}: ${after.blocked ? '' : 'unblocked, though '}${reasons}`,
        kind,
      );
    else if (after.blocked) report.add('Blocked only in Sluice', label, kind);
    if (conflicts.length > 0)
      report.add('Kept as in Sluice', `${label}: ${conflicts.join(', ')}, changed on both sides`, kind);
    for (const note of notes) report.add('Notes', `${label}: ${note}`, kind);
    return isChanged ? changesBetween(before ?? {}, after) : undefined;
  }

  /** Carries over the part of an account's spend in LiteLLM that no earlier import has. */
  async carry(kind: Kind, account: string, { spend }: Pick<Wanted, 'spend'>, { reader, change }: Batch): Promise<void> {
    const cost = await spendToCarry(reader, account, spend.start, spend.total);
    if (cost > 0) this.report.count(kind, 'spend');
    if (change !== undefined) await carrySpend(change.session, account, spend.start, cost);
  }
}

/** The name and the mark of a record that was only implied are nobody's choice, so LiteLLM's values replace them. */
function withoutPlaceholders(settings: AnySettings): AnySettings {
  const { litellm, name } = settings;
  if (!litellm?.implied || litellm.imported !== undefined) return settings;
  return compact({
    ...settings,
    name: name === litellm.user_id ? undefined : name,
    litellm: { ...litellm, implied: undefined },
  });
}
