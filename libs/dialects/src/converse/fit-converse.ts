import type { Destination } from '../destination';
import { fitDroppedFields } from '../fitting/fit-settings';
import type { Fitting } from '../fitting/fitting';
import { itemsIn, memberOf, stringIn, type Tree, type TreeObject } from '../json/json-tree';
import { objectOf } from '../json/json-value';
import { RawJson } from '../json/raw-json';
import { MIN_BUDGET, budgetWithin } from '../messages/claude-settings';
import { FILLER } from '../neutral/arrange';
import { isEncodedReasoning } from '../neutral/signed-reasoning';

/** Changes what Bedrock would refuse in a request that passes through. */
export function fitConverse(fitting: Fitting, destination: Destination, outputCap = 0): void {
  const { rules, dropsReasoning = false } = destination;
  const { body } = fitting;
  fitDroppedFields(fitting, rules);
  if (outputCap > (rules.maxOutputTokens ?? Infinity)) {
    (fitting.tree.get('inferenceConfig') as TreeObject).set('maxTokens', RawJson.of(rules.maxOutputTokens));
    fitting.changed('max_tokens');
  }
  const needsSignatures = rules.family === 'claude';
  if (dropsReasoning || body.lastIssuer !== undefined || (needsSignatures && body.mentions('"reasoningText"')))
    removeReasoning(fitting, (reasoning) => {
      const text = memberOf(reasoning, 'reasoningText');
      const signature = stringIn(text, 'signature');
      return dropsReasoning || isEncodedReasoning(signature) || (needsSignatures && text !== undefined && !signature);
    });
  if (rules.family === 'claude' && outputCap > 0)
    fitThinkingBudget(fitting, Math.min(outputCap, rules.maxOutputTokens ?? Infinity));
}

/** Keeps Claude's thinking budget below the token cap, which a key's budget or the model's limit may have set. */
function fitThinkingBudget(fitting: Fitting, cap: number): void {
  const given = objectOf(fitting.get('additionalModelRequestFields'));
  // With interleaved thinking, the budget covers a whole tool loop and may exceed the cap.
  if (JSON.stringify(given.anthropic_beta ?? '').includes('interleaved-thinking')) return;
  for (const name of ['thinking', 'reasoning_config']) {
    const budget = objectOf(given[name]).budget_tokens;
    if (typeof budget !== 'number' || budget < cap) continue;
    const additional = fitting.tree.get('additionalModelRequestFields') as TreeObject;
    const thinking = additional.get(name) as TreeObject | undefined;
    if (cap <= MIN_BUDGET) additional.delete(name);
    else thinking?.set('budget_tokens', RawJson.of(budgetWithin(cap, budget)));
    fitting.changed('thinking');
  }
}

function removeReasoning(fitting: Fitting, isRefused: (reasoning: Tree) => boolean): void {
  const messages = itemsIn(fitting.tree, 'messages');
  let isChanged = false;
  for (const message of messages) {
    const blocks = itemsIn(message, 'content');
    const kept = blocks.filter(
      (block) => !has(block, 'reasoningContent') || !isRefused(memberOf(block, 'reasoningContent') as Tree),
    );
    if (kept.length === blocks.length) continue;
    (message as TreeObject).set('content', kept.length > 0 ? kept : [new Map([['text', RawJson.of(FILLER)]])]);
    isChanged = true;
  }
  if (!isChanged) return;
  fitting.changed('earlier_reasoning');
  const additional = fitting.tree.get('additionalModelRequestFields');
  if (stringIn(memberOf(additional, 'thinking'), 'type') !== 'enabled' || !lostReasoning(messages)) return;
  (additional as TreeObject).delete('thinking');
  fitting.changed('thinking');
}

/** Returns true if the current tool loop did not begin with reasoning, which Claude requires with a thinking budget. */
function lostReasoning(messages: readonly Tree[]): boolean {
  const holds = (message: Tree, kind: string): boolean => itemsIn(message, 'content').some((block) => has(block, kind));
  const asked = messages.findLastIndex(
    (message) => stringIn(message, 'role') === 'user' && !holds(message, 'toolResult'),
  );
  const first = messages[asked + 1];
  return first !== undefined && !holds(first, 'reasoningContent');
}

function has(block: Tree, kind: string): boolean {
  return memberOf(block, kind) !== undefined;
}
