import { isDeepStrictEqual } from 'node:util';
import { entryKey, type EntryKind, type Fields } from '@sluice/catalog';
import { masked } from './credentials';
import type { Entry } from './entry';

/** What one version did to one entry. A credential that changed is `[redacted]` on both sides. */
export interface EntryChange {
  readonly kind: EntryKind;
  readonly name: string;
  readonly change: 'create' | 'update' | 'delete';
  readonly fields: Readonly<Record<string, { from: unknown; to: unknown }>>;
}

type Entries = ReadonlyMap<string, Entry>;

export function diff(before: Entries, after: Entries): EntryChange[] {
  return [...new Map([...before, ...after]).values()].flatMap(({ kind, name }): EntryChange | [] => {
    const key = entryKey({ kind, name });
    const [old, next] = [before.get(key), after.get(key)];
    if (old === next) return [];
    const fields = changedFields(kind, old?.fields ?? {}, next?.fields ?? {});
    if (old === undefined || next === undefined) return { kind, name, change: old ? 'delete' : 'create', fields };
    const isSame = Object.keys(fields).length === 0 && isDeepStrictEqual(old.annotations, next.annotations);
    return isSame ? [] : { kind, name, change: 'update', fields };
  });
}

function changedFields(kind: EntryKind, before: Fields, after: Fields): EntryChange['fields'] {
  const [from, to] = [masked(kind, before), masked(kind, after)];
  return Object.fromEntries(
    Object.keys({ ...before, ...after })
      .filter((name) => !isDeepStrictEqual(before[name], after[name]))
      .map((name) => [name, { from: from[name] ?? null, to: to[name] ?? null }]),
  );
}
