import { itemsIn, stringIn, type Tree, type TreeObject } from '../json/json-tree';
import type { Fitting } from './fitting';

/**
 * Removes content blocks from a Messages request, and reports them as `reported` or else by their types. A message that
 * loses all its blocks is removed too. Returns true if any block was removed.
 */
export function removeBlocks(fitting: Fitting, isRefused: (block: Tree) => boolean, reported?: string): boolean {
  let isChanged = false;
  const messages = itemsIn(fitting.tree, 'messages').filter((message) => {
    const blocks = itemsIn(message, 'content');
    const kept = blocks.filter((block) => {
      if (!isRefused(block)) return true;
      fitting.changed(reported ?? stringIn(block, 'type'));
      return false;
    });
    if (kept.length === blocks.length) return true;
    (message as TreeObject).set('content', kept);
    isChanged = true;
    return kept.length > 0;
  });
  fitting.tree.set('messages', messages);
  return isChanged;
}
