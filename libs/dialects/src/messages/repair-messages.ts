import type { Destination } from '../destination';
import { effortRules, fitForcedTool, fitSystemTurns } from '../fitting/fit-refused';
import { fitEffort } from '../fitting/fit-settings';
import type { Fitting } from '../fitting/fitting';
import { itemsIn, stringIn, type Tree, type TreeObject } from '../json/json-tree';
import { objectOf } from '../json/json-value';
import { isEncodedReasoning } from '../neutral/signed-reasoning';
import { fitRefusedThinking, turnThinkingOff } from './fit-thinking';

/** The signatures that other Messages servers write and Claude never does: empty, hexadecimal or a UUID. */
const NOT_CLAUDES = /^(?:[\da-f-]{8,})?$/i;

/** Changes what the destination has refused before, and removes the earlier thinking that it would refuse. */
export function repairMessages(fitting: Fitting, destination: Destination, wasAdaptive: boolean): void {
  const { repairs, rules } = destination;
  if (repairs?.includes('reasoning')) fitRefusedThinking(fitting, rules);
  if (repairs?.includes('effort')) fitEffort(fitting, effortRules(destination), 'output_config', true);
  fitSystemTurns(fitting, destination, 'messages');
  removeThinking(fitting, destination, wasAdaptive);
  fitForcedTool(fitting, destination, 'messages');
}

/** Removes the earlier thinking that another issuer signed, or all of it. */
function removeThinking(fitting: Fitting, { rules, dropsReasoning = false }: Destination, wasAdaptive: boolean): void {
  const { hints, lastIssuer } = fitting.body;
  const checksForm = rules.family === 'claude' && hints.hasPlainSignature;
  const gainedBudget = wasAdaptive && objectOf(fitting.get('thinking')).type === 'enabled';
  if (!dropsReasoning && !checksForm && !gainedBudget && lastIssuer === undefined) return;
  const isRefused = (block: Tree): boolean => {
    const [type, signature] = [stringIn(block, 'type'), stringIn(block, 'signature')];
    if (dropsReasoning && (type === 'thinking' || type === 'redacted_thinking')) return true;
    return isEncodedReasoning(signature) || (checksForm && type === 'thinking' && NOT_CLAUDES.test(signature ?? ''));
  };
  const given = itemsIn(fitting.tree, 'messages');
  const hasRefused = given.some((message) => itemsIn(message, 'content').some(isRefused));
  const messages = given.filter((message) => {
    const blocks = itemsIn(message, 'content');
    const kept = blocks.filter((block) => !isRefused(block));
    if (kept.length === blocks.length) return true;
    (message as TreeObject).set('content', kept);
    fitting.changed('earlier_reasoning');
    return kept.length > 0;
  });
  fitting.tree.set('messages', messages);
  const hasBudget = objectOf(fitting.get('thinking')).type === 'enabled';
  if ((hasRefused || gainedBudget) && hasBudget && lostThinking(messages)) turnThinkingOff(fitting);
}

/**
 * Returns true if the current tool loop did not begin with thinking, which Claude requires when it has a thinking
 * budget.
 */
function lostThinking(messages: readonly Tree[]): boolean {
  const has = (message: Tree, type: RegExp): boolean =>
    itemsIn(message, 'content').some((block) => type.test(stringIn(block, 'type') ?? ''));
  const asked = messages.findLastIndex(
    (message) => stringIn(message, 'role') === 'user' && !has(message, /^tool_result$/),
  );
  const first = messages.slice(asked + 1).find((message) => stringIn(message, 'role') === 'assistant');
  return first !== undefined && !has(first, /thinking$/);
}
