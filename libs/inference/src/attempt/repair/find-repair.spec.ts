import type { ModelRules } from '@sluice/core';
import { rulesFor } from '@sluice/dialects';
import { findRepairs } from './find-repair';
import { SentRequest } from './sent-request';

const RULES: ModelRules = {
  ...rulesFor('openai-compatible', 'new'),
  efforts: ['none', 'minimal', 'low'],
  callIds: 'any',
};
const find = (message: string, body: Record<string, unknown>) =>
  findRepairs({ message }, RULES, () => new SentRequest(body, undefined))[0];
const drops = (field: string) => ({ droppedFields: [field] });
const NO_TEMPERATURE = "Unsupported parameter: 'temperature' is not supported with this model.";
const ONLY_DEFAULT =
  "Unsupported value: 'temperature' does not support 0.2 with this model. Only the default (1) value is supported.";
const LEVELS = "This model does not support effort level 'xhigh'. Supported levels: high, low, max, medium.";
const TOO_MANY = 'max_tokens is too large. This model supports at most 16384 completion tokens.';

test.each<[string, Record<string, unknown>, Partial<ModelRules>]>([
  [NO_TEMPERATURE, { temperature: 0 }, drops('temperature')],
  [ONLY_DEFAULT, { temperature: 0.2 }, drops('temperature')],
  ['temperature is not allowed for this model', { temperature: 0.2 }, drops('temperature')],
  ['temperature is no longer supported.', { temperature: 0.2 }, drops('temperature')],
  ['temperature may only be set to 1 for this model', { temperature: 0.2 }, drops('temperature')],
  [
    'max_tokens is not allowed; use max_completion_tokens',
    { max_tokens: 9 },
    { tokenCapField: 'max_completion_tokens' },
  ],
  ["tool_choice.type: Input should be 'auto' or 'none'", { tool_choice: { type: 'any' } }, { forcedTools: false }],
  ["reasoning effort 'low' is not available", { reasoning_effort: 'low' }, { efforts: ['none', 'minimal'] }],
  ['The beta b-2030-01-01 is not available.', { anthropic_beta: ['b-2030-01-01'] }, { droppedBetas: ['b-2030-01-01'] }],
  ['`top_p` is deprecated for this model.', { inferenceConfig: { topP: 0.9 } }, drops('top_p')],
  ['Model grok-9 does not support parameter presencePenalty.', { presence_penalty: 1 }, drops('presence_penalty')],
  ["property 'prompt_cache_key' is unsupported", { prompt_cache_key: 'a' }, drops('prompt_cache_key')],
  [
    '`temperature` and `top_p` cannot both be specified for this model.',
    { temperature: 1, top_p: 1 },
    { sampling: 'temperature-or-top-p' },
  ],
  [
    '{"detail":[{"type":"extra_forbidden","loc":["body","max_completion_tokens"]}]}',
    { max_completion_tokens: 9 },
    { tokenCapField: 'max_tokens' },
  ],
  ['Argument not supported on this model: stop', { stop: 'x' }, { stopSequences: false }],
  [
    "This model doesn't support the stopSequences field.",
    { inferenceConfig: { stopSequences: ['x'] } },
    { stopSequences: false },
  ],
  [
    "This model doesn't support the toolConfig.toolChoice.any field.",
    { toolConfig: { toolChoice: { any: {} } } },
    { forcedTools: false },
  ],
  [
    'tool_choice: type "tool" and "any" are not supported for this model.',
    { tool_choice: { type: 'tool' } },
    { forcedTools: false },
  ],
  [
    'output_config.format: Extra inputs are not permitted',
    { outputConfig: { textFormat: {} } },
    { structuredOutput: 'tool' },
  ],
  [LEVELS, { output_config: { effort: 'xhigh' } }, { efforts: ['low', 'medium', 'high', 'max'] }],
  [
    'Thinking level MINIMAL is not supported for this model.',
    { generationConfig: { thinkingConfig: { thinkingLevel: 'MINIMAL' } } },
    { efforts: ['none', 'low'] },
  ],
  [
    '"thinking.type.disabled" is not supported for this model.',
    { thinking: { type: 'disabled' } },
    { efforts: ['minimal', 'low'] },
  ],
  ['Unrecognized request argument supplied: reasoning_effort', { reasoning_effort: 'low' }, { reasoning: 'none' }],
  [
    'Budget 0 is invalid. This model only works in thinking mode.',
    { generationConfig: { thinkingConfig: { thinkingBudget: 0 } } },
    { efforts: ['minimal', 'low'] },
  ],
  [TOO_MANY, { max_tokens: 32_000 }, { maxOutputTokens: 16_384 }],
  [
    'Unexpected value(s) `b-2030-01-01` for the `anthropic-beta` header.',
    { anthropic_beta: ['a-2030-01-01', 'b-2030-01-01'] },
    { droppedBetas: ['b-2030-01-01'] },
  ],
  ['Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9.', {}, { callIds: 'nine-characters' }],
])('learns from: %s', (message, body, rules) => {
  const repair = find(message, body);
  expect(repair).toMatchObject({ rules });
  expect(repair?.isOneOff).toBeFalsy();
});

test.each<[string, Record<string, unknown>]>([
  [ONLY_DEFAULT, { temperature: 5 }],
  [NO_TEMPERATURE, {}],
  ['temperature is not allowed to exceed 1', { temperature: 1.5 }],
  ['temperature must be 1 or less', { temperature: 1.5 }],
  ["tool_choice.type: Input should be 'auto', 'any', 'tool' or 'none'", { tool_choice: { type: 'required' } }],
  ["Unknown parameter: 'reasoning'.", { messages: [], reasoning: { effort: 'high' } }],
  [LEVELS, { reasoning_effort: 'hihg' }],
  [TOO_MANY, { max_tokens: 1e9 }],
  ['Unexpected value(s) `context` for the `anthropic-beta` header.', { anthropic_beta: ['context'] }],
  ['messages.0.temperature: Extra inputs are not permitted', { temperature: 1 }],
  [`Invalid tool name: ${NO_TEMPERATURE}`, { temperature: 1, tools: [{ name: NO_TEMPERATURE }] }],
])("leaves the client's own error alone: %s", (message, body) => {
  expect(find(message, body)).toBeUndefined();
});

test.each<[string, Record<string, unknown>]>([
  ['messages.1.content.0: Invalid `signature` in `thinking` block', {}],
  ['Thinking may not be enabled when tool_choice forces tool use.', { tool_choice: { type: 'any' } }],
  ['temperature is not supported with reasoning.', { temperature: 1 }],
  [NO_TEMPERATURE, { temperature: 1, messages: [{ content: NO_TEMPERATURE }] }],
])('repairs without learning: %s', (message, body) => {
  expect(find(message, body)).toMatchObject({ isOneOff: true });
});
