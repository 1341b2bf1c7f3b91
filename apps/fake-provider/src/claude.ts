import { isOutOfRange, optionsAt } from './json-fields';
import { hasPart, toolLoopOf, type Prompt } from './prompt';
import { invalid } from './api-error';
import { alwaysThinks, isCurrentClaude } from './claude-models';
import { outputSchemaError } from './claude-schema';
import { bindingError } from './thinking-binding';

// Claude's validation rules, which apply on both Anthropic's API and Bedrock.

const MIN_BUDGET = 1024;
const MAX_CACHE_MARKERS = 4;
const THINKING_TYPES: readonly unknown[] = ['enabled', 'adaptive', 'disabled', 'between_tools'];

export interface ClaudeSettings {
  readonly thinking: unknown;
  readonly temperature: unknown;
  readonly topP: unknown;
  readonly topK: unknown;
  readonly cacheMarkers: number;
  readonly betas: readonly string[];
}

export function isThinking(thinking: unknown): boolean {
  if (thinking == null) return false;
  const { type } = optionsAt(thinking, 'thinking');
  if (!THINKING_TYPES.includes(type))
    throw invalid("thinking.type: Input should be 'enabled', 'adaptive' or 'disabled'");
  return type === 'enabled' || type === 'adaptive';
}

/** Returns the message with which Claude would reject the request, or undefined if the request is valid. */
export function claudeValidationError(prompt: Prompt, settings: ClaudeSettings): string | undefined {
  if (settings.cacheMarkers > MAX_CACHE_MARKERS) {
    return `A maximum of ${MAX_CACHE_MARKERS} blocks with cache_control may be provided. Found ${settings.cacheMarkers}.`;
  }
  const schemaError = prompt.schema === undefined ? undefined : outputSchemaError(prompt.schema);
  if (schemaError !== undefined) return `output_config.format.schema: ${schemaError}`;
  const { type, budget_tokens } = optionsAt(settings.thinking, 'thinking');
  const problem = modelError(prompt, type) ?? bindingError(prompt, settings.thinking, settings.betas);
  if (problem !== undefined || !prompt.reasoning) return problem;
  return samplingError(settings) ?? (type === 'enabled' ? thinkingBudgetError(prompt, budget_tokens) : undefined);
}

function modelError({ model, choice }: Prompt, thinkingType: unknown): string | undefined {
  if ((thinkingType === 'disabled' || thinkingType === 'enabled') && alwaysThinks(model)) {
    return `"thinking.type.${thinkingType}" is not supported for this model. Use "thinking.type.adaptive" and "output_config.effort" to control thinking behavior.`;
  }
  if (choice.mode !== 'forced' || !isCurrentClaude(model)) return undefined;
  return 'tool_choice: type "tool" and "any" are not supported for this model.';
}

function samplingError({ temperature, topP, topK }: ClaudeSettings): string | undefined {
  if (isOutOfRange(temperature, 1, 1)) return '`temperature` may only be set to 1 when thinking is enabled.';
  if (isOutOfRange(topP, 0.95, 1))
    return '`top_p` must be greater than or equal to 0.95 or unset when thinking is enabled.';
  return topK == null ? undefined : '`top_k` must be unset when thinking is enabled.';
}

function thinkingBudgetError({ maxTokens, choice, turns }: Prompt, budget: unknown): string | undefined {
  if (typeof budget !== 'number' || !Number.isInteger(budget) || budget < MIN_BUDGET) {
    return `thinking.enabled.budget_tokens: Input should be greater than or equal to ${MIN_BUDGET}`;
  }
  if (maxTokens !== undefined && budget >= maxTokens)
    return '`max_tokens` must be greater than `thinking.budget_tokens`.';
  if (choice.mode === 'forced') return 'Thinking may not be enabled when tool_choice forces tool use.';
  const loop = toolLoopOf(turns);
  const first = loop.find(({ role }) => role === 'assistant');
  if (first === undefined || first.parts[0]?.kind === 'thought' || !loop.some((turn) => hasPart(turn, 'result'))) {
    return undefined;
  }
  const found = first.parts[0]?.kind === 'call' ? 'tool_use' : 'text';
  return `messages.${first.at}.content.0.type: Expected \`thinking\` or \`redacted_thinking\`, but found \`${found}\`. When \`thinking\` is enabled, a final \`assistant\` message must start with a thinking block.`;
}
