import type { Provider } from '../provider';

/** A provider configuration for each dialect that a provider can use. */
export const PROVIDER_DIALECTS = {
  chat: { provider: { type: 'openai-compatible' }, path: '/v1', model: 'fake-chat' },
  responses: { provider: { type: 'openai', api: 'responses' }, path: '/v1', model: 'gpt-4o-mini' },
  anthropic: { provider: { type: 'anthropic' }, path: '', model: 'claude-sonnet-4-5' },
  gemini: { provider: { type: 'gemini' }, path: '', model: 'gemini-2.5-flash' },
  bedrock: { provider: { type: 'bedrock', region: 'us-east-1' }, path: '', model: 'amazon.nova-pro-v1:0' },
} as const;

export type ProviderDialect = keyof typeof PROVIDER_DIALECTS;

export const PROVIDER_DIALECT_NAMES = Object.keys(PROVIDER_DIALECTS) as ProviderDialect[];

export function providerConfig(fake: Provider, dialect: ProviderDialect, headers: Record<string, string> = {}): object {
  const { provider, path } = PROVIDER_DIALECTS[dialect];
  const { baseUrl, key } = fake.upstream;
  return { ...provider, base_url: new URL(baseUrl).origin + path, api_key: key, headers };
}

export function modelConfig(provider: string, dialect: ProviderDialect, more: object = {}): object {
  return {
    targets: [{ provider, model: PROVIDER_DIALECTS[dialect].model, price: { input: 0.15, output: 0.6 } }],
    ...more,
  };
}

/** Returns a config with the models `plain`, `translated` and `guarded`, for Chat Completions clients. */
export function simpleConfig(fake: Provider, settings: object = {}): object {
  return {
    settings,
    providers: { chat: providerConfig(fake, 'chat'), anthropic: providerConfig(fake, 'anthropic') },
    models: {
      plain: modelConfig('chat', 'chat'),
      translated: modelConfig('anthropic', 'anthropic'),
      guarded: modelConfig('chat', 'chat', { guardrails: ['pii', 'secrets'] }),
    },
  };
}
