import { ByteList } from '@sluice/core';
import { rulesFor } from './model-rules';
import { scanChatRequest } from './chat/chat-request';
import type { AttemptContext } from './client-request';
import type { Destination } from './destination';

const OPENAI: Destination = {
  id: 'issuer',
  model: 'gpt-4.1',
  platform: 'openai',
  dialects: ['chat', 'responses'],
  quirks: { streamOptions: true, renamedFields: {}, base64Embeddings: true },
  rules: rulesFor('openai', 'gpt-4.1'),
};
const messages = [{ role: 'user', content: 'Hello' }];

/** Plans a Chat request for a Chat target, with no memory to spare for parsing. */
function planWithoutMemory(fields: object): unknown {
  const request = scanChatRequest(ByteList.of(Buffer.from(JSON.stringify({ model: 'm', ...fields }))));
  request.body.beforeParsing = (): never => {
    throw new Error('There is no memory.');
  };
  return request.plan(OPENAI, { clientHeaders: {} } as AttemptContext);
}

test.each([
  ['a search', { messages, web_search_options: {} }],
  ['a Responses body', { input: 'Hello' }],
  ['a nested change', { messages, tools: [{ type: 'function', name: 'read' }] }],
])("%s needs working memory, even in the target's own dialect", (_, fields) => {
  expect(() => planWithoutMemory(fields)).toThrow('no memory');
});

test('an ordinary pass-through request needs no working memory', () => {
  expect(planWithoutMemory({ messages })).toMatchObject({ route: 'chat' });
});
