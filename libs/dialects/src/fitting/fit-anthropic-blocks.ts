import { isTrueIn, itemsIn, memberOf, stringIn, treeOf, type Tree, type TreeObject } from '../json/json-tree';
import { RawJson, writeJson } from '../json/raw-json';
import type { Fitting } from './fitting';

/** Gives Anthropic's tools and content blocks, which Cursor sends on the Chat route, their Chat form. */
export function fitAnthropicBlocks(fitting: Fitting): void {
  if (!fitting.body.hints.hasAnthropicShape) return;
  const { tree } = fitting;
  for (const tool of itemsIn(tree, 'tools')) {
    const schema = memberOf(tool, 'input_schema');
    if (schema === undefined || !(tool instanceof Map)) continue;
    tool.set('type', RawJson.of('function')).set('parameters', schema).delete('input_schema');
    fitting.changed('tools.shape');
  }
  const messages = itemsIn(tree, 'messages');
  if (!messages.some(hasAnthropicBlock)) return;
  tree.set(
    'messages',
    messages.flatMap((message) => (hasAnthropicBlock(message) ? asChatMessages(message as TreeObject) : message)),
  );
  fitting.changed('messages.shape');
}

function hasAnthropicBlock(message: Tree): boolean {
  return itemsIn(message, 'content').some(
    (block) => /^tool_(?:use|result)$/.test(stringIn(block, 'type') ?? '') || imageUrlOf(block) !== undefined,
  );
}

function asChatMessages(message: TreeObject): Tree[] {
  const calls = itemsIn(message, 'tool_calls');
  const listed = new Set(calls.map((call) => stringIn(call, 'id')));
  const results: Tree[] = [];
  const parts: Tree[] = [];
  for (const block of itemsIn(message, 'content')) {
    const [type, id] = [stringIn(block, 'type'), stringIn(block, 'id')];
    if (type === 'tool_result') {
      const content = itemsIn(block, 'content');
      const text = stringIn(block, 'content') ?? content.flatMap((part) => stringIn(part, 'text') ?? []).join('\n\n');
      const words = isTrueIn(block, 'is_error') ? `Error: ${text}` : text;
      results.push(treeOf({ role: 'tool', tool_call_id: stringIn(block, 'tool_use_id'), content: words }));
      // A tool message holds only text, so the result's images follow in a user message.
      for (const part of content) if (stringIn(part, 'type') !== 'text') parts.push(asChatPart(part));
    } else if (type === 'tool_use') {
      const called = { name: stringIn(block, 'name'), arguments: writeJson(memberOf(block, 'input') ?? {}) };
      if (!listed.has(id)) calls.push(treeOf({ id, type: 'function', function: called }));
    } else if (type !== 'thinking' && type !== 'redacted_thinking') parts.push(asChatPart(block));
  }
  message.set('content', parts.length > 0 ? parts : RawJson.of(null));
  if (calls.length > 0) message.set('tool_calls', calls);
  return parts.length > 0 || calls.length > 0 ? [...results, message] : results;
}

function asChatPart(block: Tree): Tree {
  const url = imageUrlOf(block);
  return url === undefined ? block : treeOf({ type: 'image_url', image_url: { url } });
}

function imageUrlOf(block: Tree): string | undefined {
  if (stringIn(block, 'type') !== 'image') return undefined;
  const source = memberOf(block, 'source');
  const data = stringIn(source, 'data');
  return data === undefined ? stringIn(source, 'url') : `data:${stringIn(source, 'media_type') ?? ''};base64,${data}`;
}
