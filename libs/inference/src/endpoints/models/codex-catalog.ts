import { CODEX_INSTRUCTIONS } from './codex-instructions';
import type { ModelInfo } from './model-list';

/** Codex has its own prompts and tools for these names, also after a prefix, and an entry would replace them. */
const CODEX_OWN = /^(?:[\w-]+\/)?(?:gpt-(?:[5-9]|daybreak)|codex-)/;

/** The tools that Codex's built-in catalog gives to those models. */
const CODEX_OWN_TOOLS = {
  apply_patch_tool_type: 'freeform',
  supports_search_tool: true,
  supports_parallel_tool_calls: true,
  truncation_policy: { mode: 'tokens', limit: 10_000 },
};

/**
 * Returns the models in Codex's own format. `isComplete` says that the result replaces Codex's built-in catalog, as it
 * does under `model_catalog_url`, so that Codex's own models need entries too.
 */
export function codexCatalog(models: readonly ModelInfo[], isComplete: boolean): object {
  const listed = models.filter(({ id }) => isComplete || !CODEX_OWN.test(id));
  return { models: listed.flatMap((model, index) => entryOf(model, index) ?? []) };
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
    supported_reasoning_levels: features.efforts.map((effort) => ({
      effort,
      description: `Reasoning effort: ${effort}`,
    })),
    base_instructions: CODEX_INSTRUCTIONS,
    // The remaining values are those that Codex uses for a model that it does not know.
    shell_type: 'default',
    truncation_policy: { mode: 'bytes', limit: 10_000 },
    supports_reasoning_summaries: features.reasoning,
    supports_parallel_tool_calls: false,
    support_verbosity: false,
    experimental_supported_tools: [],
    ...(CODEX_OWN.test(id) && CODEX_OWN_TOOLS),
  };
}
