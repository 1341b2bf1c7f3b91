import { useState } from 'react';
import type { Key, KeyListFilter } from './key-list';

export interface Selection {
  readonly keys: ReadonlyMap<string, Key>;
  readonly set: (keys: readonly Key[]) => void;
  readonly toggle: (key: Key) => void;
}

const NO_KEYS: ReadonlyMap<string, Key> = new Map();

/** The selected keys. A selection belongs to its filter, so that no action can reach a key that the filter hides. */
export function useSelection(filter: KeyListFilter): Selection {
  const scope = JSON.stringify({ ...filter, sort: undefined });
  const [held, setHeld] = useState({ scope, keys: NO_KEYS });
  const keys = held.scope === scope ? held.keys : NO_KEYS;
  const set: Selection['set'] = (all) => setHeld({ scope, keys: new Map(all.map((key) => [key.id, key])) });
  const toggle = (key: Key): void =>
    set(keys.has(key.id) ? [...keys.values()].filter(({ id }) => id !== key.id) : [...keys.values(), key]);
  return { keys, set, toggle };
}
