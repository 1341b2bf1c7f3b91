import type { ApiRoute } from '@sluice/dialects';
import { createHost, endpointUrl } from './create-host';

const ORIGIN = 'https://provider.example';
const VERTEX = { project: 'p', region: 'r' };
const DATED_AZURE = { apiVersion: '2024-10-21' };

const config = (type: string, path: string, more: object = {}): any => ({ type, baseUrl: ORIGIN + path, ...more });

test.each<[string, string, ApiRoute, string]>([
  ['openai', '/v1/', 'chat', '/v1/chat/completions'],
  ['openai', '', 'responses', '/responses'],
  ['groq', '', 'chat', '/openai/v1/chat/completions'],
  ['openai-compatible', '/api?tenant=1', 'embeddings', '/api/embeddings?tenant=1'],
  ['azure', '', 'chat', '/openai/v1/chat/completions'],
  ['azure', '/openai/v1/', 'chat', '/openai/v1/chat/completions'],
  ['anthropic', '', 'messages', '/v1/messages'],
  ['anthropic', '/proxy/v1/', 'count-messages', '/proxy/v1/messages/count_tokens'],
  ['gemini', '/v1beta', 'embeddings', '/v1beta/models/m:batchEmbedContents'],
  ['gemini', '/proxy/models', 'count-gemini', '/proxy/models/m:countTokens'],
  ['bedrock', '', 'embeddings', '/model/m/invoke'],
])('%s with the base path %j sends %s to %s', (type, base, route, expected) => {
  expect(createHost(config(type, base)).path(route, 'm', false)).toBe(expected);
});

test("Azure's dated API has the deployment in the path, except for Responses", () => {
  const host = createHost(config('azure', '/openai/deployments/old', DATED_AZURE));
  expect([host.path('chat', 'my model', false), host.path('responses', 'my model', false)]).toEqual([
    '/openai/deployments/my%20model/chat/completions?api-version=2024-10-21',
    '/openai/responses?api-version=2024-10-21',
  ]);
});

test("a Gemini stream asks for events, and keeps the base URL's query", () => {
  expect(createHost(config('gemini', '?tenant=1')).path('gemini', 'models/m', true)).toBe(
    '/v1beta/models/m:streamGenerateContent?alt=sse&tenant=1',
  );
});

test('Vertex has a publisher for Claude and another for Gemini', () => {
  const host = createHost(config('vertex', '', VERTEX));
  expect([host.path('messages', 'claude@1', true), host.path('gemini', 'm', false)]).toEqual([
    '/v1/projects/p/locations/r/publishers/anthropic/models/claude@1:streamRawPredict',
    '/v1beta1/projects/p/locations/r/publishers/google/models/m:generateContent',
  ]);
});

test('Bedrock escapes an ARN, and counts tokens for the model behind a regional profile', () => {
  const host = createHost(config('bedrock', ''));
  expect([host.path('converse', 'arn:aws:profile/x', true), host.path('count-converse', 'eu.m', false)]).toEqual([
    '/model/arn%3Aaws%3Aprofile%2Fx/converse-stream',
    '/model/m/count-tokens',
  ]);
});

describe.each<[string, ApiRoute, object]>([
  ['azure', 'chat', DATED_AZURE],
  ['gemini', 'gemini', {}],
  ['vertex', 'messages', VERTEX],
  ['bedrock', 'converse', {}],
])('at %s, where the model is part of the path,', (type, route, more) => {
  test.each(['', '..', 'a?b', 'a#b', 'a%2Fb'])('the name %j is an unknown model', (model) => {
    expect(() => createHost(config(type, '', more)).path(route, model, false)).toThrow(
      expect.objectContaining({ status: 404, code: 'model_not_found' }),
    );
  });
});

test("a provider's displayed URL leaves out the query, which could hold a secret", () => {
  expect(endpointUrl(config('openai', '/v1?key=secret'))).toBe(`${ORIGIN}/v1`);
});
