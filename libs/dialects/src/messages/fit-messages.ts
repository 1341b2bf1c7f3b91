import type { Destination } from '../destination';
import { fitCallIds } from '../fitting/fit-call-ids';
import { fitClaudeMedia } from '../fitting/fit-claude-media';
import { addMissingResults } from '../fitting/fit-history';
import { effortRules, fitForcedTool, fitSystemTurns } from '../fitting/fit-refused';
import { fitDroppedFields, fitEffort, fitSampling, fitTokenCap } from '../fitting/fit-settings';
import { fitToolSchemas } from '../fitting/fit-tools';
import type { Fitting } from '../fitting/fitting';
import { removeBlocks } from '../fitting/remove-blocks';
import { itemsIn, stringIn, type Tree } from '../json/json-tree';
import { objectOf } from '../json/json-value';
import { unsupportedWebMedia } from '../neutral/media';
import { isEncodedReasoning } from '../neutral/signed-reasoning';
import { removeSearches } from '../search/search-blocks';
import { fitRefusedThinking, fitThinking, turnThinkingOff } from './fit-thinking';
import { hasWebMedia, removeCacheScopes } from './cloud-claude';

/** The signatures that other Messages servers write and Claude never does: empty, hexadecimal or a UUID. */
const NOT_CLAUDES = /^(?:[\da-f-]{8,})?$/i;

/**
 * Changes what the destination would refuse in a request that passes through. `droppedBetas` names the betas that have
 * been removed from its header, and `hasLongOutput` is true if one of the others raises the maximum output.
 */
export function fitMessages(
  fitting: Fitting,
  destination: Destination,
  outputCap: number | undefined,
  droppedBetas: readonly string[],
  hasLongOutput: boolean,
): void {
  const { body } = fitting;
  const { rules, repairs, dropsReasoning = false } = destination;
  if (!rules.webMedia && body.mentions('"url"') && hasWebMedia(fitting.tree)) throw unsupportedWebMedia();
  if (droppedBetas.includes('prompt-caching-scope') && body.mentions('"scope"')) {
    removeCacheScopes(fitting.tree);
    fitting.changed();
  }
  fitDroppedFields(fitting, rules);
  const lowersCap = !hasLongOutput && (outputCap ?? 0) > (rules.maxOutputTokens ?? Infinity);
  if (lowersCap) fitTokenCap(fitting, rules, 'max_tokens');
  const wasAdaptive = rules.reasoning === 'budget' && objectOf(fitting.get('thinking')).type === 'adaptive';
  fitThinking(fitting, rules, lowersCap);
  fitEffort(fitting, rules, 'output_config', true);
  fitSampling(fitting, rules);
  fitToolSchemas(fitting, rules);
  fitClaudeMedia(fitting, rules);
  addMissingResults(fitting, rules, 'messages');
  fitCallIds(fitting, rules, 'messages');
  if (dropsReasoning || body.lastIssuer !== undefined) removeSearches(fitting, dropsReasoning);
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
  const hasRefused = removeBlocks(fitting, isRefused, 'earlier_reasoning');
  const hasBudget = objectOf(fitting.get('thinking')).type === 'enabled';
  if ((hasRefused || gainedBudget) && hasBudget && lostThinking(itemsIn(fitting.tree, 'messages')))
    turnThinkingOff(fitting);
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
