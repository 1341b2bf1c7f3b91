import { ByteList, malformedResponse } from '@sluice/core';
import {
  CLIENT_DIALECTS,
  rulesFor,
  type AttemptContext,
  type CallPlan,
  type Destination,
  type Platform,
  type ProviderDialectName,
} from '@sluice/dialects';
import { json } from './input';

export const SCANNERS = {
  chat: CLIENT_DIALECTS.chat.scanRequest,
  responses: CLIENT_DIALECTS.responses.scanRequest,
  messages: CLIENT_DIALECTS.messages.scanRequest,
};
export const CLIENTS = Object.keys(SCANNERS) as (keyof typeof SCANNERS)[];

export function destination(
  type: string,
  model: string,
  platform: Platform,
  dialect: ProviderDialectName,
): Destination {
  const quirks =
    type === 'mistral'
      ? { streamOptions: false, renamedFields: { max_completion_tokens: 'max_tokens' }, base64Embeddings: false }
      : { streamOptions: true, renamedFields: {}, base64Embeddings: true };
  return { id: 'own', model, platform, dialects: [dialect], quirks, rules: rulesFor(type, model) } as Destination;
}

export const PROVIDERS: Record<ProviderDialectName, Destination> = {
  chat: destination('openai', 'gpt-4o', 'openai', 'chat'),
  responses: destination('openai', 'gpt-5', 'openai', 'responses'),
  messages: destination('anthropic', 'claude-sonnet-4-5', 'anthropic', 'messages'),
  gemini: destination('gemini', 'gemini-3-pro', 'gemini', 'gemini'),
  converse: destination('bedrock', 'anthropic.claude-sonnet-4-5', 'bedrock', 'converse'),
};
export const DIALECTS = Object.keys(PROVIDERS) as ProviderDialectName[];

export const CONTEXT: AttemptContext = {
  request: { id: '0-1', time: 0 },
  clientHeaders: { 'anthropic-beta': 'context-management-2025-06-27,prompt-caching-scope-2026-01-05' },
  maxResponseSize: 2 ** 20,
  memory: { recall: (keys) => Promise.resolve(keys.map(() => undefined)), remember: () => undefined },
  filterFallsBack: true,
  classifyError: () => malformedResponse('reports a failure'),
  issued: () => undefined,
  made: () => undefined,
};

/** The plan for a small request, whose answer is what gets fuzzed. */
export function planFor(client: keyof typeof SCANNERS, provider: ProviderDialectName, stream: boolean) {
  const content = client === 'responses' ? { input: 'Hi' } : { messages: [{ role: 'user', content: 'Hi' }] };
  const body = ByteList.of(Buffer.from(json({ model: 'm', stream, ...content })));
  return SCANNERS[client](body).plan(PROVIDERS[provider], CONTEXT) as CallPlan;
}
