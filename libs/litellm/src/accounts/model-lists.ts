export type LitellmKind = 'key' | 'team' | 'user';

const ALL = ['*', 'all-proxy-models'];
const OF_TEAM = 'all-team-models';
const NONE = 'no-default-models';

/** Converts LiteLLM's list to Sluice's, in which null is every model and an empty list is none. */
export function toModels(list: readonly string[], kind: LitellmKind): string[] | null {
  if (kind === 'user' && list.includes(NONE)) return [];
  if (list.length === 0 || list.some((name) => ALL.includes(name))) return null;
  if (kind === 'key' && list.includes(OF_TEAM)) return null;
  // In any other position, LiteLLM treats the two special values as names that no model has.
  return list.filter((name) => name !== NONE && name !== OF_TEAM);
}

export function fromModels(
  models: readonly string[] | undefined,
  original: readonly string[] | undefined,
  kind: LitellmKind,
): readonly string[] {
  if (original !== undefined && JSON.stringify(toModels(original, kind)) === JSON.stringify(models ?? null))
    return original;
  return models === undefined ? [] : models.length === 0 ? [NONE] : models;
}
