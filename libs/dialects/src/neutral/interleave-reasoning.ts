import type { AssistantPart } from './conversation';
import type { SignedReasoning } from './signed-reasoning';

/** Inserts reasoning at its original positions among the text and the tool calls of one response. */
export function interleaveReasoning(
  parts: readonly AssistantPart[],
  signedParts: readonly SignedReasoning[],
): AssistantPart[] {
  const texts = parts.filter((part) => part.type === 'text').reverse();
  const calls = parts.filter((part) => part.type === 'call');
  const merged: AssistantPart[] = [];
  let chars = 0;
  let placed = 0;
  for (const signed of signedParts) {
    for (let next = texts.at(-1); next !== undefined && chars < signed.chars; next = texts.at(-1)) {
      const room = signed.chars - chars;
      const words = String(next.text);
      texts.pop();
      merged.push(words.length <= room ? next : { type: 'text', text: words.slice(0, room) });
      if (words.length > room) texts.push({ ...next, text: words.slice(room) });
      chars += Math.min(words.length, room);
    }
    // If the client has lengthened the text, that text must still not come between a tool call and its signature.
    if (signed.kind === 'call' && placed === 0) while (texts.length > 0) merged.push(texts.pop() as AssistantPart);
    for (; placed < Math.min(signed.calls, calls.length); placed++) merged.push(calls[placed] as AssistantPart);
    merged.push({ type: 'reasoning', text: signed.text ?? '', signed });
  }
  return merged.concat(texts.reverse(), calls.slice(placed));
}
