import type { Drain } from '@sluice/catalog';

/** Returns the name of a drain's entry. A provider's name has no slash, so no two drains share one. */
export function drainName({ provider, model }: Drain): string {
  return model === undefined ? provider : `${provider}/${model}`;
}
