import { itemsIn, stringIn, type TreeObject } from '../json/json-tree';
import { isEncodedReasoning } from '../neutral/signed-reasoning';

/** Removes the reasoning that came from a provider of another dialect. */
export function repairChat(body: TreeObject): void {
  for (const message of itemsIn(body, 'messages')) {
    const isForeign = itemsIn(message, 'reasoning_details').some((detail) =>
      isEncodedReasoning(stringIn(detail, 'data')),
    );
    if (!isForeign || !(message instanceof Map)) continue;
    message.delete('reasoning_details');
    message.delete('reasoning_content');
  }
}
