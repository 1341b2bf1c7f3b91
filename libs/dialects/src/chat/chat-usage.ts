import type { Counts, MediaTokens, Usage } from '@sluice/core';
import { countOf, isCount, isObject, objectOf, type JsonObject } from '../json/json-value';
import { cacheLifetimes, countedTools, statedUsd, tierOf, withTool } from '../usage-fields';

/** Returns the usage in a Chat response or chunk, if any. `tier` is the service tier that an earlier chunk named. */
export function readChatUsage(response: JsonObject, tier?: string): Usage | undefined {
  const usage = response.usage ?? (isObject(response.x_groq) ? response.x_groq.usage : undefined);
  if (!isObject(usage) || !isCount(usage.prompt_tokens)) return undefined;
  if (!isCount(usage.completion_tokens) && !isCount(usage.total_tokens)) return undefined;
  const inputDetails = objectOf(usage.prompt_tokens_details);
  const outputDetails = objectOf(usage.completion_tokens_details);
  const total = countOf(usage.total_tokens);
  const orchestrated = hasOrchestration(usage, inputDetails, outputDetails);
  const { prompt, cacheRead, cacheWrite } = readPrompt(usage, inputDetails, orchestrated);
  const completion = isCount(usage.completion_tokens)
    ? usage.completion_tokens + (orchestrated ? countOf(outputDetails.orchestration_output_tokens) : 0)
    : Math.max(total - usage.prompt_tokens, 0);
  // xAI and Gemini leave reasoning out of the completion count, and show it only in the total.
  const uncounted = Math.max(total - prompt - completion, 0);
  // Every request uses some tokens, so all-zero counts are a placeholder from a server that does not count them.
  if (prompt + completion + uncounted === 0) return undefined;

  const reasoning = uncounted > 0 ? uncounted : Math.min(countOf(outputDetails.reasoning_tokens), completion);
  const input = prompt - cacheRead - cacheWrite;
  const read: Usage = {
    input,
    cacheRead,
    cacheWrite,
    output: completion + uncounted - reasoning,
    reasoning,
    estimated: false,
    serviceTier: readChatTier(response, tier) ?? tierOf(usage.service_tier),
    media: readMedia(inputDetails, outputDetails, input),
    tools: readTools(usage),
    statedUsd: statedUsd(usage),
  };
  if (cacheWrite === 0) return read;
  const lifetimes =
    inputDetails.cache_write_tokens_details ??
    inputDetails.cache_creation_token_details ??
    inputDetails.cache_creation ??
    usage.cache_creation;
  return { ...read, ...cacheLifetimes(lifetimes, cacheWrite) };
}

/** Returns the service tier that a response or chunk names, or else `before`. */
export function readChatTier({ service_tier: tier }: JsonObject, before?: string): string | undefined {
  return typeof tier === 'string' ? tierOf(tier) : before;
}

/** Returns the prompt's total tokens, and how many of them were read from and written to the cache. */
function readPrompt(
  usage: JsonObject,
  details: JsonObject,
  orchestrated: boolean,
): Record<'prompt' | 'cacheRead' | 'cacheWrite', number> {
  let prompt = countOf(usage.prompt_tokens);
  // `prompt_cache_hit_tokens` is DeepSeek's name, and the top-level `cached_tokens` is Together's.
  let read = countOf(details.cached_tokens) || countOf(usage.prompt_cache_hit_tokens) || countOf(usage.cached_tokens);
  let written = countOf(details.cache_write_tokens) || countOf(details.cache_creation_input_tokens);
  // Proxies for Claude use Anthropic's names. Some include those tokens in the prompt count, and some do not.
  const claudeRead = read === 0 ? countOf(usage.cache_read_input_tokens) : 0;
  const claudeWritten =
    written === 0 ? countOf(usage.cache_creation_input_tokens) || countOf(details.cache_creation_tokens) : 0;
  const claude = claudeRead + claudeWritten;
  read += claudeRead;
  written += claudeWritten;
  const isOnlyInTotal = usage.total_tokens === prompt + claude + countOf(usage.completion_tokens);
  if (read + written > prompt || isOnlyInTotal) prompt += claude;
  if (orchestrated) {
    prompt += countOf(details.orchestration_input_tokens);
    read += countOf(details.orchestration_input_cached_tokens);
  }
  const cacheRead = Math.min(read, prompt);
  return { prompt, cacheRead, cacheWrite: Math.min(written, prompt - cacheRead) };
}

/**
 * Returns true if the model reports the tokens of the models that it orchestrates separately from its own. The total
 * shows whether they are already included.
 */
function hasOrchestration(usage: JsonObject, input: JsonObject, output: JsonObject): boolean {
  return (
    (input.orchestration_input_tokens ?? output.orchestration_output_tokens) !== undefined &&
    usage.total_tokens !== countOf(usage.prompt_tokens) + countOf(usage.completion_tokens)
  );
}

function readMedia(input: JsonObject, output: JsonObject, uncached: number): MediaTokens | undefined {
  if (!(input.audio_tokens || input.image_tokens || input.video_tokens || output.audio_tokens || output.image_tokens))
    return undefined;
  const audio = countOf(input.audio_tokens);
  // Audio tokens that exceed the uncached input must have come from the cache.
  const cachedAudio = Math.max(countOf(objectOf(input.cached_tokens_details).audio_tokens), audio - uncached);
  return {
    audioInput: Math.max(audio - cachedAudio, 0),
    audioCacheRead: cachedAudio,
    imageInput: countOf(input.image_tokens),
    videoInput: countOf(input.video_tokens),
    audioOutput: countOf(output.audio_tokens),
    imageOutput: countOf(output.image_tokens),
  };
}

/** Reads the hosted tool counters of Anthropic, OpenRouter, xAI and Perplexity. */
function readTools(usage: JsonObject): Counts | undefined {
  let tools = countedTools(
    usage.server_tool_use ?? usage.server_tool_use_details ?? usage.server_side_tool_usage_details,
  );
  tools = withTool(tools, 'search_source', countOf(usage.num_sources_used));
  tools = withTool(tools, 'web_search', countOf(usage.num_search_queries));
  return withTool(tools, 'citation_token', countOf(usage.citation_tokens));
}
