import { isDeepStrictEqual } from 'node:util';
import type { Fields } from '@sluice/catalog';
import type { Entry } from '@sluice/stored-catalog';
import { compact } from '../stored-json';

/** Makes the changes from `old` to `next` in `current`, so that what was edited through Sluice's own API stays. */
export function withChanges(current: Fields, old: Fields, next: Fields): Fields {
  const changed = Object.keys({ ...old, ...next }).filter((key) => !isDeepStrictEqual(old[key], next[key]));
  const valueOf = (key: string): unknown => {
    if (!Array.isArray(current[key])) return next[key];
    const [now = [], before = [], after = []] = [current[key], old[key], next[key]] as (unknown[] | undefined)[];
    const names = [...after, ...now.filter((name) => !before.includes(name) && !after.includes(name))];
    return names.length === 0 ? undefined : names;
  };
  return compact({ ...current, ...Object.fromEntries(changed.map((key) => [key, valueOf(key)])) });
}

/** Returns the update that leaves an entry with exactly these fields. */
export function replacing(entry: Entry, fields: Fields): Fields {
  return { ...Object.fromEntries(Object.keys(entry.fields).map((key) => [key, null])), ...fields };
}
