import type { PolicySettings, ProviderBudgetSettings, Snapshot } from '@sluice/config';
import { ModelPattern } from '@sluice/core';
import type { CatalogSnapshot } from '../snapshot';

/**
 * Returns a warning for each budget in the file whose model matches nothing, since such a budget limits nothing. This is
 * no error, because a budget may be added before its model.
 */
export function unmatchedBudgets({ access }: Snapshot, { models }: CatalogSnapshot): string[] {
  const targets = models.flatMap((model) => model.targets);
  const allNames = (): string[] => [
    ...models.flatMap(({ name, aliases, groups }) => [name, ...aliases, ...groups]),
    ...targets.map(({ model }) => model),
  ];
  const check = (owner: string, budgets: readonly { model?: string | null }[], names: () => string[]): string[] =>
    budgets.flatMap(({ model }) =>
      !model || names().some((name) => mayOverlap(name, model))
        ? []
        : `The ${owner} has a budget for the model "${model}", which matches no model, and so limits nothing.`,
    );
  return [
    ...access.keys.flatMap(({ name, extraBudgets }) => check(`key "${name}"`, extraBudgets, allNames)),
    ...access.teams.flatMap(({ name, extraBudgets }) => check(`team "${name}"`, extraBudgets, allNames)),
    ...access.named.flatMap(({ kind, name, settings }) => {
      const { budgets = [], providers = [name] } = settings as PolicySettings & ProviderBudgetSettings;
      const owner = kind === 'organization' ? kind : `${kind} "${name}"`;
      if (kind !== 'provider') return check(owner, budgets, allNames);
      const served = (): string[] =>
        targets.flatMap(({ provider, model }) => (providers.includes(provider.name) ? model : []));
      return check(owner, budgets, served).map((warning) => `${warning} Use the provider's own name for the model.`);
    }),
  ];
}

/** Either name may be a pattern. Two patterns are assumed to overlap. */
function mayOverlap(a: string, b: string): boolean {
  if (a.includes('*') && b.includes('*')) return true;
  return new ModelPattern(a).match(b) !== undefined || new ModelPattern(b).match(a) !== undefined;
}
