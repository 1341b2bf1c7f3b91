import type { ModelRules } from '@sluice/core';
import type { Destination } from '../destination';
import { fitAnthropicBlocks } from '../fitting/fit-anthropic-blocks';
import { fitCallIds } from '../fitting/fit-call-ids';
import { fitClaudeMedia } from '../fitting/fit-claude-media';
import { addMissingResults, addReasoningContent, endWithUser } from '../fitting/fit-history';
import { effortRules, fitForcedTool, fitSystemTurns } from '../fitting/fit-refused';
import { fitDroppedFields, fitEffort, fitSampling, fitTokenCap, takeStopSequences } from '../fitting/fit-settings';
import { fitToolSchemas, nestFlatTools } from '../fitting/fit-tools';
import type { Fitting } from '../fitting/fitting';
import { itemsIn, stringIn } from '../json/json-tree';
import { objectOf } from '../json/json-value';
import { isEncodedReasoning } from '../neutral/signed-reasoning';

const REASONING_FIELDS = ['reasoning_details', 'reasoning_content', 'reasoning', 'thinking_blocks'];

/** Changes what the destination would refuse. Returns the stop sequences that the gateway must apply, if any. */
export function fitChat(fitting: Fitting, destination: Destination): string[] | undefined {
  const { rules, dropsReasoning = false } = destination;
  if (dropsReasoning || fitting.body.lastIssuer !== undefined) removeReasoning(fitting, dropsReasoning);
  const stop = takeStopSequences(fitting, rules, 'stop');
  fitDroppedFields(fitting, rules);
  fitTokenCap(fitting, rules, 'max_tokens');
  fitTokenCap(fitting, rules, 'max_completion_tokens');
  moveTokenCap(fitting, rules);
  fitSampling(fitting, rules, fitEffort(fitting, effortRules(destination), 'reasoning_effort', false));
  fitAnthropicBlocks(fitting);
  fitClaudeMedia(fitting, rules);
  endWithUser(fitting, rules);
  addMissingResults(fitting, rules, 'chat');
  addReasoningContent(fitting, rules);
  fitCallIds(fitting, rules, 'chat');
  fitSystemTurns(fitting, destination, 'chat');
  nestFlatTools(fitting);
  fitToolSchemas(fitting, rules);
  if (fitting.body.fields.find('tool_choice')?.type === 'object') {
    const { type } = objectOf(fitting.get('tool_choice'));
    if (type === 'auto' || type === 'none' || type === 'required' || type === 'any')
      fitting.set('tool_choice', type === 'any' ? 'required' : type, 'tool_choice.shape');
  }
  fitForcedTool(fitting, destination, 'chat');
  return stop;
}

function moveTokenCap(fitting: Fitting, { tokenCapField: accepted }: ModelRules): void {
  if (accepted === 'either') return;
  const refused = accepted === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens';
  const cap = fitting.get(refused);
  if (cap === undefined) return;
  fitting.drop(refused);
  if (fitting.get(accepted) === undefined) fitting.set(accepted, cap);
}

/** Removes the reasoning that came from a provider of another dialect, or all reasoning. */
function removeReasoning(fitting: Fitting, removesAll: boolean): void {
  for (const message of itemsIn(fitting.tree, 'messages')) {
    const isForeign = itemsIn(message, 'reasoning_details').some((detail) =>
      isEncodedReasoning(stringIn(detail, 'data')),
    );
    if (!(isForeign || removesAll) || !(message instanceof Map)) continue;
    for (const name of REASONING_FIELDS) if (message.delete(name)) fitting.changed('earlier_reasoning');
  }
}
