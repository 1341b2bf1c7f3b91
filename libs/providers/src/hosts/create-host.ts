import type { ProviderConfig } from '@sluice/catalog';
import { PRESETS } from '../presets';
import { AnthropicHost } from './anthropic-host';
import { BedrockHost } from './bedrock-host';
import { FoundryHost } from './foundry-host';
import { GeminiHost, VertexHost } from './google-hosts';
import type { Host } from './host';
import { OpenaiHost } from './openai-host';
import { PerplexityHost } from './perplexity-host';
import { VoyageHost } from './voyage-host';

/** The vendors whose API is OpenAI's with some differences. */
const VARIANTS = new Map<string, new (config: ProviderConfig) => Host>([
  ['azure_ai', FoundryHost],
  ['perplexity', PerplexityHost],
  ['voyage', VoyageHost],
]);

export function createHost(config: ProviderConfig): Host {
  switch (PRESETS.get(config.type)?.platform) {
    case 'anthropic':
      return new AnthropicHost(config.baseUrl);
    case 'gemini':
      return new GeminiHost(config.baseUrl);
    case 'vertex':
      return new VertexHost(config);
    case 'bedrock':
      return new BedrockHost(config.baseUrl);
    default:
      return new (VARIANTS.get(config.type) ?? OpenaiHost)(config);
  }
}

/** Returns the base URL of a provider's endpoints. The query is left out, since it could hold a secret. */
export function endpointUrl(config: ProviderConfig): string {
  const { origin, prefix } = createHost(config);
  return origin + prefix;
}
