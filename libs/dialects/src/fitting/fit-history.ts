import type { ModelRules } from '@sluice/core';
import type { FittedDialectName } from '../destination';
import { isTrueIn, itemsIn, stringIn, treeOf, type Tree, type TreeObject } from '../json/json-tree';
import { RawJson } from '../json/raw-json';
import { FILLER, NO_RESULT_TEXT } from '../neutral/arrange';
import type { Fitting } from './fitting';

const CALL_ITEM = /^(?:function|custom_tool)_call$/;

/** Gives a placeholder result to each call that the conversation has moved on from without one. */
export function addMissingResults(fitting: Fitting, { pairedCalls }: ModelRules, dialect: FittedDialectName): void {
  if (!pairedCalls || fitting.body.hints.unpairedCalls <= 0) return;
  const field = dialect === 'responses' ? 'input' : 'messages';
  const given = itemsIn(fitting.tree, field);
  const paired = PAIRERS[dialect](given);
  if (paired === undefined) return;
  fitting.tree.set(field, paired);
  fitting.changed('missing_tool_result');
}

/** Each function returns the completed history, or `undefined` if no result is missing. */
const PAIRERS: Readonly<Record<FittedDialectName, (history: Tree[]) => Tree[] | undefined>> = {
  chat(messages) {
    const paired: Tree[] = [];
    let awaited = new Set<string | undefined>();
    for (const message of messages) {
      if (stringIn(message, 'role') === 'tool') awaited.delete(stringIn(message, 'tool_call_id'));
      else {
        for (const id of awaited) paired.push(treeOf({ role: 'tool', tool_call_id: id, content: NO_RESULT_TEXT }));
        awaited = new Set(itemsIn(message, 'tool_calls').flatMap((call) => stringIn(call, 'id') ?? []));
      }
      paired.push(message);
    }
    return paired.length > messages.length ? paired : undefined;
  },

  responses(items) {
    const isOutput = (item: Tree): boolean => stringIn(item, 'type')?.endsWith('_output') ?? false;
    const finished = new Set(items.filter(isOutput).map((item) => stringIn(item, 'call_id')));
    const paired: Tree[] = [];
    let placeholders: Tree[] = [];
    for (const item of items) {
      const [type = '', id] = [stringIn(item, 'type'), stringIn(item, 'call_id')];
      if ((stringIn(item, 'role') ?? 'assistant') !== 'assistant') {
        for (const placeholder of placeholders) paired.push(placeholder);
        placeholders = [];
        // An asynchronous call may get its result in a later request.
      } else if (CALL_ITEM.test(type) && id !== undefined && !finished.has(id) && !isTrueIn(item, 'async'))
        placeholders.push(treeOf({ type: `${type}_output`, call_id: id, output: NO_RESULT_TEXT }));
      paired.push(item);
    }
    return paired.length > items.length ? paired : undefined;
  },

  messages(messages) {
    const blocks = messages.flatMap((message) => itemsIn(message, 'content'));
    const finished = new Set(blocks.map((block) => stringIn(block, 'tool_use_id')));
    let placeholders: Tree[] = [];
    let isChanged = false;
    for (const message of messages) {
      const content = itemsIn(message, 'content');
      for (const block of content) {
        const id = stringIn(block, 'id');
        if (stringIn(block, 'type') === 'tool_use' && id !== undefined && !finished.has(id))
          placeholders.push(treeOf({ type: 'tool_result', tool_use_id: id, content: NO_RESULT_TEXT, is_error: true }));
      }
      if (placeholders.length === 0 || stringIn(message, 'role') !== 'user') continue;
      const text = stringIn(message, 'content');
      (message as TreeObject).set('content', placeholders.concat(text ? treeOf({ type: 'text', text }) : content));
      placeholders = [];
      isChanged = true;
    }
    return isChanged ? messages : undefined;
  },
};

/** Adds the `reasoning_content` that some models require in each Chat message that has tool calls. */
export function addReasoningContent(fitting: Fitting, { replayReasoning }: ModelRules): void {
  if (!replayReasoning || !(fitting.body.hints.hasCallsWithoutReasoning || fitting.hasEditedTree)) return;
  for (const message of itemsIn(fitting.tree, 'messages')) {
    if (itemsIn(message, 'tool_calls').length === 0 || stringIn(message, 'reasoning_content') !== undefined) continue;
    (message as TreeObject).set('reasoning_content', RawJson.of(stringIn(message, 'reasoning') ?? ''));
    fitting.changed('reasoning_content');
  }
}

/** Adds a user message after a final assistant message in Chat, as `arrange` does in a translation. */
export function endWithUser(fitting: Fitting, { prefill, family }: ModelRules): void {
  if (prefill || family === 'claude' || !fitting.body.hints.endsWithAssistant) return;
  const messages = itemsIn(fitting.tree, 'messages');
  if (stringIn(messages.at(-1), 'role') !== 'assistant') return;
  messages.push(treeOf({ role: 'user', content: FILLER }));
  fitting.changed('prefill');
}
