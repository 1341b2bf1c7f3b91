import type { ListedDeployment } from '@sluice/config';
import type { LoadedConfiguration } from './load-configuration';

/**
 * Returns a problem for each deployment that a reload would stop serving although the file still lists it. Removing an
 * entry is not a problem, and neither is an entry that was never served.
 */
export function deploymentsLost(old: LoadedConfiguration, next: LoadedConfiguration): string[] {
  const isServed = ({ skipped }: ListedDeployment): boolean => skipped === undefined;
  const oldIds = new Set(old.listedDeployments.map(({ id }) => id));
  const remaining = next.listedDeployments.filter(isServed);
  // Two entries can have the same id, so each entry of the new file is matched with only one of the old file.
  const unmatched = remaining.map(({ id }) => id);
  const gone = old.listedDeployments.filter(isServed).filter(({ id }) => {
    const index = unmatched.indexOf(id);
    return index === -1 || unmatched.splice(index, 1).length === 0;
  });
  const servedNames = new Set(old.catalog.models.map(({ name }) => name));
  return next.listedDeployments.flatMap(({ id, model, skipped }) => {
    if (skipped === undefined) return [];
    const replacesServedEntry = !oldIds.has(id) && gone.some((other) => other.model === (model ?? other.model));
    const emptiesModel =
      servedNames.has(model ?? '') && !oldIds.has(id) && !remaining.some((other) => other.model === model);
    if (!replacesServedEntry && !emptiesModel) return [];
    return `${skipped}. This reload would stop serving it. Fix the entry, or remove it from the file.`;
  });
}
