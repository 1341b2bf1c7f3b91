import { invalidRequest } from '@sluice/core';
import type { TenantMemory } from '../client-request';
import { itemsIn, parseTree, stringIn, type TreeObject } from '../json/json-tree';

/** The key of an item that the gateway created, in its tenant's conversation memory. */
export function itemKey(id: string): string {
  return `item ${id}`;
}

/** The key that marks an item as deleted, since another replica may still hold a copy of it. */
export function deletedItemKey(id: string): string {
  return `deleted item ${id}`;
}

/**
 * Replaces each reference to an item that the gateway created with that item. The Vercel AI SDK sends references by
 * default.
 */
export async function expandReferences(body: TreeObject, ids: readonly string[], memory: TenantMemory): Promise<void> {
  // Each item is expanded only once, so that a short request cannot grow without bound.
  if (new Set(ids).size < ids.length) throw invalidRequest('invalid_value', 'An item is referred to twice.', 'input');
  const found = await memory.recall(ids.map(itemKey));
  const deleted = await memory.recall(ids.map(deletedItemKey));
  const items = new Map(ids.map((id, i) => [id, deleted[i] === undefined ? found[i] : undefined]));
  const expanded = itemsIn(body, 'input').map((item) => {
    const id = stringIn(item, 'id') ?? '';
    if (stringIn(item, 'type') !== 'item_reference' || !items.has(id)) return item;
    const json = items.get(id);
    if (json !== undefined) return parseTree(json);
    const message = `The item ${JSON.stringify(id.slice(0, 80))} is no longer known. Send whole items, with "store": false.`;
    throw invalidRequest('item_not_found', message, 'input');
  });
  body.set('input', expanded);
}
