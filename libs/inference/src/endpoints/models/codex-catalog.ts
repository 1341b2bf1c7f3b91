import { CODEX_INSTRUCTIONS } from './codex-instructions';
import type { ModelInfo } from './model-list';

/** Codex has its own prompts and tools for these names, also after a prefix, and an entry would replace them. */
const CODEX_OWN = /^(?:[\w-]+\/)?(?:gpt-(?:[5-9]|daybreak)|codex-)/;

/** Returns the models in Codex's own format. A model that is left out keeps Codex's built-in settings. */
export function codexCatalog(models: readonly ModelInfo[]): object {
  return { models: models.flatMap((model, index) => (CODEX_OWN.test(model.id) ? [] : (entryOf(model, index) ?? []))) };
}

function entryOf(model: ModelInfo, index: number): object | undefined {
  const { id, contextWindow, maxOutputTokens = 0, features } = model;
  if (contextWindow === undefined || !features?.functionTools) return undefined;
  // Codex fills its window with input, so room is kept for the response.
  const window = contextWindow - Math.min(maxOutputTokens, Math.floor(contextWindow / 3));
  return {
    slug: id,
    display_name: id,
    description: `Served by ${model.owned_by}.`,
    visibility: 'list',
    supported_in_api: true,
    priority: 100 + index,
    context_window: window,
    max_context_window: contextWindow,
    input_modalities: features.inputModalities.filter((kind) => kind === 'text' || kind === 'image'),
    supported_reasoning_levels: features.efforts.map((effort) => ({ effort, description: `Reasoning effort: ${effort}` })),
    base_instructions: CODEX_INSTRUCTIONS,
    // The remaining values are those that Codex uses for a model that it does not know.
    shell_type: 'default',
    truncation_policy: { mode: 'bytes', limit: 10_000 },
    supports_reasoning_summaries: features.reasoning,
    supports_parallel_tool_calls: false,
    support_verbosity: false,
    experimental_supported_tools: [],
  };
}
