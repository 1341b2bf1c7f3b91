import type { StepFailures } from '@sluice/ledger';
import type { LedgerFilter } from './ledger-filter';
import type { ProviderFailuresView, SeriesTotals } from './series.dto';

/** True if failures can be counted under this filter, since they are stored only by team and user. */
export function countsFailures({ key_id, model, tag, end_user, provider, target_model }: LedgerFilter): boolean {
  return [key_id, model, tag, end_user, provider, target_model].every((value) => value === undefined);
}

export function failureTotals(
  counts: readonly StepFailures[] | undefined,
): Pick<SeriesTotals, 'refusals' | 'failed_attempts'> {
  if (counts === undefined) return { refusals: null, failed_attempts: null };
  const refusals = sum(counts.filter(({ provider }) => provider === ''));
  return { refusals, failed_attempts: sum(counts) - refusals };
}

export function failingProviders(counts: readonly StepFailures[] = []): ProviderFailuresView[] {
  const byProvider = new Map<string, number>();
  for (const { provider, failures } of counts)
    if (provider !== '') byProvider.set(provider, (byProvider.get(provider) ?? 0) + failures);
  return [...byProvider]
    .map(([provider, failed_attempts]) => ({ provider, failed_attempts }))
    .sort((a, b) => b.failed_attempts - a.failed_attempts || (a.provider < b.provider ? -1 : 1));
}

function sum(counts: readonly StepFailures[]): number {
  return counts.reduce((total, { failures }) => total + failures, 0);
}
