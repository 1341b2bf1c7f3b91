type Fields = Record<string, unknown>;

export interface Edited<T> {
  readonly after: T;
  /** The old and the new value of each field that changed. */
  readonly changes: Record<string, { from: unknown; to: unknown }>;
}

/**
 * Applies a partial update. A field that is absent from `input` is kept, even if only a later release knows it, and
 * null removes a field. The fields inside `budget` are updated in the same way.
 */
export function applyPatch<T extends object>(before: Partial<T>, input: object): Edited<T> {
  const after: Fields = { ...before };
  const changes: Edited<T>['changes'] = {};
  for (const [name, given] of Object.entries(input as Fields)) {
    const from = after[name] ?? null;
    const to = name === 'budget' && given ? applyPatch(from ?? {}, given).after : given;
    if (to === undefined || JSON.stringify(from) === JSON.stringify(to)) continue;
    changes[name] = { from, to };
    if (to === null) delete after[name];
    else after[name] = to;
  }
  return { after: after as T, changes };
}

/** Returns the `changes` of an audit entry that gives these fields their first values. */
export function newFields(fields: object): Edited<object>['changes'] {
  return applyPatch({}, fields).changes;
}
