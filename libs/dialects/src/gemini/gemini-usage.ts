import type { Counts, MediaTokens, Usage } from '@sluice/core';
import { countOf, objectsOf, type JsonObject } from '../json/json-value';
import { joinTiers, tierOf, withTool } from '../usage-fields';

/** Reads `usageMetadata`. */
export function readGeminiUsage(counts: JsonObject, tools: Counts | undefined): Usage | undefined {
  const prompt = countOf(counts.promptTokenCount) + countOf(counts.toolUsePromptTokenCount);
  if (prompt === 0) return undefined;
  const cacheRead = Math.min(countOf(counts.cachedContentTokenCount), prompt);
  return {
    input: prompt - cacheRead,
    cacheRead,
    cacheWrite: 0,
    output: countOf(counts.candidatesTokenCount),
    reasoning: countOf(counts.thoughtsTokenCount),
    estimated: false,
    serviceTier: joinTiers(tierOf(counts.serviceTier), tierOf(counts.trafficType)),
    media: readMedia(counts),
    tools,
  };
}

/** Reads `groundingMetadata`. Gemini 3 and later are billed for each search query, and earlier models for each prompt. */
export function readGrounding(grounding: JsonObject, model = ''): Counts | undefined {
  const distinct = (list: unknown): number => (Array.isArray(list) ? new Set(list.filter(Boolean)).size : 0);
  const hasSource = (kind: string): boolean => objectsOf(grounding.groundingChunks).some((chunk) => kind in chunk);
  const billed = (queries: number): number => (/gemini-[12]\./.test(model) ? Math.min(queries, 1) : queries);
  const queries = distinct(grounding.webSearchQueries) + distinct(grounding.imageSearchQueries);
  const usedMaps = hasSource('maps');
  const searches = usedMaps && !hasSource('web') ? 0 : billed(queries);
  const tools = withTool(withTool(undefined, 'web_search', searches), 'google_maps', Number(usedMaps));
  return withTool(tools, 'retrieval', Math.min(distinct(grounding.retrievalQueries), 1));
}

function readMedia(counts: JsonObject): MediaTokens | undefined {
  const { promptTokensDetails: prompt, cacheTokensDetails: cached, candidatesTokensDetails: output } = counts;
  if (!hasMedia(prompt) && !hasMedia(output) && !hasMedia(counts.toolUsePromptTokensDetails)) return undefined;
  const uncached = (modality: string): number =>
    Math.max(
      tokensOf(prompt, modality) + tokensOf(counts.toolUsePromptTokensDetails, modality) - tokensOf(cached, modality),
      0,
    );
  return {
    imageInput: uncached('IMAGE'),
    audioInput: uncached('AUDIO'),
    videoInput: uncached('VIDEO'),
    audioCacheRead: tokensOf(cached, 'AUDIO'),
    imageOutput: tokensOf(output, 'IMAGE'),
    audioOutput: tokensOf(output, 'AUDIO'),
    videoOutput: tokensOf(output, 'VIDEO'),
  };
}

function hasMedia(details: unknown): boolean {
  return details !== undefined && objectsOf(details).some(({ modality }) => modality !== 'TEXT');
}

function tokensOf(details: unknown, wanted: string): number {
  return objectsOf(details).reduce(
    (sum, { modality, tokenCount }) => sum + (modality === wanted ? countOf(tokenCount) : 0),
    0,
  );
}
