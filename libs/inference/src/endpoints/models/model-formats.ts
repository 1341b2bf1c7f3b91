import type { Effort } from '@sluice/core';
import type { Features } from './model-capabilities';
import type { ModelInfo } from './model-list';

/** OpenAI's format has no limits or features, so they have the names that other compatible servers use. */
export function forOpenai({ contextWindow, maxOutputTokens, features, ...model }: ModelInfo): object {
  return {
    ...model,
    context_window: contextWindow,
    context_length: contextWindow,
    max_output_tokens: maxOutputTokens,
    features: features && {
      input_modalities: features.inputModalities,
      function_tools: features.functionTools,
      structured_output: features.structuredOutput,
      web_search: features.webSearch,
      reasoning: features.reasoning,
      reasoning_efforts: features.efforts,
    },
  };
}

/** The gateway does not know which models embed, so each lists every method that the gateway serves. */
export function forGemini({ id, contextWindow, maxOutputTokens, features }: ModelInfo): object {
  return {
    name: `models/${id}`,
    displayName: id,
    inputTokenLimit: contextWindow,
    outputTokenLimit: maxOutputTokens,
    supportedGenerationMethods: ['generateContent', 'countTokens', 'embedContent', 'batchEmbedContents'],
    thinking: features?.reasoning,
  };
}

/** Adds the fields that Anthropic's clients read. */
export function forAnthropic(model: ModelInfo): object {
  return {
    ...forOpenai(model),
    type: 'model',
    display_name: model.id,
    created_at: new Date(model.created * 1000).toISOString(),
    lifecycle: 'active',
    deprecated_at: null,
    retires_at: null,
    line: null,
    max_input_tokens: model.contextWindow ?? null,
    max_tokens: model.maxOutputTokens ?? null,
    capabilities: model.features === undefined ? null : anthropicCapabilities(model.features),
  };
}

/** Anthropic's format needs every key, so a capability that the model facts do not cover is reported as unsupported. */
function anthropicCapabilities(features: Features): object {
  const { inputModalities, webSearch, reasoning, reasoningControl, efforts } = features;
  const support = (supported: boolean): object => ({ supported });
  const hasEffort = reasoningControl === 'effort';
  const level = (effort: Effort): [Effort, object] => [effort, support(hasEffort && efforts.includes(effort))];
  const no = support(false);
  return {
    async_tools: no,
    batch: no,
    citations: no,
    code_execution: no,
    context_management: {
      ...no,
      clear_thinking_20251015: null,
      clear_tool_uses_20250919: null,
      compact_20260112: null,
    },
    effort: {
      supported: hasEffort,
      ...Object.fromEntries((['low', 'medium', 'high', 'xhigh', 'max'] as const).map(level)),
    },
    image_input: support(inputModalities.includes('image')),
    pdf_input: support(inputModalities.includes('pdf')),
    server_tools: { supported: webSearch, web_search: support(webSearch), code_execution: no },
    structured_outputs: support(features.structuredOutput),
    thinking: {
      supported: reasoning,
      types: {
        adaptive: support(hasEffort),
        enabled: support(reasoningControl === 'budget'),
        disabled: support(!reasoning || reasoningControl === 'budget' || efforts.includes('none')),
        between_tools: no,
      },
    },
  };
}
