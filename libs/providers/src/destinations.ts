import type { ProviderConfig, TargetConfig } from '@sluice/catalog';
import type { ModelRules } from '@sluice/core';
import type { Destination, Platform } from '@sluice/dialects';
import { currentFacts } from '@sluice/model-facts';
import { PRESETS, type Preset } from './presets';

/** A configured target whose wildcards have been replaced by the text that they matched. */
export interface FilledTarget {
  readonly id: string;
  readonly config: TargetConfig;
  readonly model: string;
}

/** A cache. A wildcard's target is created for each request, so its destination is computed each time. */
let destinations = new WeakMap<FilledTarget, Destination>();
/** The model facts that the cached destinations were computed from. */
let facts = currentFacts();

export function destinationOf(target: FilledTarget): Destination {
  if (facts !== currentFacts()) {
    facts = currentFacts();
    destinations = new WeakMap();
  }
  let destination = destinations.get(target);
  if (destination === undefined) destinations.set(target, (destination = describe(target)));
  return destination;
}

function describe({ id, model, config }: FilledTarget): Destination {
  const { provider, safety, forwardsSafety, extraBody } = config;
  const preset = PRESETS.get(provider.type) as Preset;
  const rules = {
    ...facts.rules(provider.type, config.rulesOf ?? model, config.rulesOf !== undefined),
    ...config.rules,
  };
  const quirks = {
    streamOptions: provider.streamOptions ?? preset.streamOptions ?? true,
    renamedFields: preset.renamedFields ?? {},
    base64Embeddings: preset.base64Embeddings ?? true,
    retrievalFormat: preset.retrievalFormat,
  };
  const platform = preset.claude && rules.family === 'claude' ? 'anthropic' : (preset.platform ?? 'openai');
  return {
    id,
    model,
    platform,
    dialects: dialectsOf(platform, provider, preset, rules),
    quirks,
    rules,
    safety,
    forwardsSafety,
    extraBody,
  };
}

function dialectsOf(
  platform: Platform,
  { api, apiVersion = 'v1' }: ProviderConfig,
  preset: Preset,
  rules: ModelRules,
): Destination['dialects'] {
  switch (platform) {
    case 'anthropic':
      return ['messages'];
    case 'gemini':
      return ['gemini'];
    case 'vertex':
      return [rules.family === 'claude' ? 'messages' : 'gemini'];
    case 'bedrock':
      return ['converse'];
    default:
      if (preset.onlyResponses) return [api ?? 'responses'];
      // At Foundry, only OpenAI's own models are known to have Responses.
      if (preset.claude && !rules.openaiFields) return [api ?? 'chat'];
      // Azure's dated versions have had Responses since March 2025.
      if (api !== undefined || !preset.responses || apiVersion < '2025-03') return [api ?? 'chat'];
      return rules.api === 'chat'
        ? ['chat', 'responses']
        : rules.api === 'responses'
          ? ['responses']
          : ['responses', 'chat'];
  }
}
