import type { ModelRules } from '@sluice/core';
import { itemsIn, stringIn, type TreeObject } from '../json/json-tree';
import type { Fitting } from './fitting';

const MAX_ID_LENGTH = 64;
const PREFIXES: ReadonlyMap<string | undefined, string> = new Map([
  ['message', 'msg'],
  ['reasoning', 'rs'],
  ['function_call', 'fc'],
  ['function_call_output', 'fc'],
  ['custom_tool_call', 'ctc'],
  ['custom_tool_call_output', 'ctc'],
]);

/** Removes the item ids that another server wrote and OpenAI refuses. A reasoning item goes with its id. */
export function fitItemIds(fitting: Fitting, { openaiFields }: ModelRules): void {
  if (!openaiFields || !fitting.body.hints.hasForeignItemId) return;
  const items = itemsIn(fitting.tree, 'input');
  const kept = items.filter((item) => {
    const [type, id] = [stringIn(item, 'type'), stringIn(item, 'id')];
    const prefix = PREFIXES.get(type);
    if (id === undefined || prefix === undefined || (id.startsWith(prefix) && id.length <= MAX_ID_LENGTH)) return true;
    (item as TreeObject).delete('id');
    fitting.changed(type === 'reasoning' ? 'earlier_reasoning' : 'input.id');
    return type !== 'reasoning';
  });
  if (kept.length < items.length) fitting.tree.set('input', kept);
}
