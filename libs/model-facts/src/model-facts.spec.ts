import { BUILT_IN_FACTS as facts, ModelFacts } from '.';

test.each<[string, string, object]>([
  ['anthropic', 'claude-opus-5-5', { forcedTools: false, boundThinking: true, webSearch: true, callIds: 'portable' }],
  ['anthropic', 'claude-sonnet-7', { forcedTools: false, efforts: ['low', 'medium', 'high', 'xhigh', 'max'] }],
  ['anthropic', 'claude-opus-5', { forcedTools: true, boundThinking: false, contextWindow: 1_000_000 }],
  ['anthropic', 'claude-sonnet-4-20250514', { reasoning: 'budget', sampling: 'all', maxOutputTokens: 64_000 }],
  ['vertex', 'claude-opus-4-1@20250805', { maxOutputTokens: 32_000, sampling: 'temperature-or-top-p' }],
  ['vertex', 'claude-opus-5-5', { droppedBetas: expect.arrayContaining(['redact-thinking']) as unknown }],
  ['bedrock', 'us.anthropic.claude-opus-4-8', { structuredOutput: 'tool', forcedTools: true, webSearch: false }],
  ['bedrock', 'eu.anthropic.claude-sonnet-4-5-20250929-v1:0', { structuredOutput: 'native', promptCache: 'markers' }],
  ['bedrock', 'anthropic.claude-3-haiku-20240307-v1:0', { promptCache: 'none', maxOutputTokens: 4096 }],
  ['bedrock', 'us.amazon.nova-pro-v1:0', { maxOutputTokens: 10_000, promptCache: 'markers' }],
  ['bedrock', 'global.openai.gpt-5.6-sol', { effortField: 'reasoning' }],
  ['bedrock', 'openai.gpt-oss-120b-1:0', { effortField: 'reasoning_effort', stopSequences: false }],
  ['bedrock', 'mistral.mistral-large-2407-v1:0', { callIds: 'nine-characters' }],
  ['openai', 'gpt-5-2025-08-07', { efforts: ['minimal', 'low', 'medium', 'high'], api: 'chat', maxTools: 128 }],
  ['openai', 'gpt-6.2-sol', { efforts: ['low', 'medium', 'high', 'xhigh', 'max'], api: 'prefer-responses' }],
  ['openai', 'ft:gpt-4o-mini-2024-07-18:acme::abc', { maxOutputTokens: 16_384 }],
  ['azure', 'prod-gpt-5.1', { tokenCapField: 'max_completion_tokens', efforts: ['none', 'low', 'medium', 'high'] }],
  ['gemini', 'gemini-3.8-flash', { efforts: ['low', 'medium', 'high'], webSearch: true }],
  ['gemini', 'models/gemini-3.1-pro-preview', { efforts: ['low', 'medium', 'high'] }],
  ['deepseek', 'deepseek-pro', { replayReasoning: true }],
  ['deepseek', 'deepseek-v4', { replayReasoning: true }],
  ['bedrock', 'anthropic.claude-v2:1', { reasoning: 'none' }],
  ['bedrock', 'us.anthropic.claude-opus-4-6-v1', { sampling: 'temperature-or-top-p' }],
  ['xai', 'grok-4.7', { stopSequences: false, contextWindow: 500_000 }],
  ['openrouter', 'anthropic/claude-opus-4.6', { sampling: 'all', reasoning: 'effort', callIds: 'any' }],
  ['groq', 'unheard-of', { sampling: 'all', stopSequences: true, droppedFields: [], contextWindow: undefined }],
])('the rules at %s for %s', (host, model, rules) => {
  expect(facts.rules(host, model)).toMatchObject(rules);
});

test("a proxy's model has its vendor's restrictions only if the operator names it in like", () => {
  expect([false, true].map((like) => facts.rules('openai-compatible', 'gpt-5', like).sampling)).toEqual([
    'all',
    'none',
  ]);
});

test('a row for every model of a host does not make a name known', () => {
  expect(['claude-opus-9', 'cluade', 'x'.repeat(1e6)].map((name) => facts.knows(name))).toEqual([true, false, false]);
});

test("an overlay's rows win, and leave the other rules", () => {
  const overlaid = new ModelFacts({ version: 'v', rows: [{ models: ['gpt-4o'], rules: { max_tools: 7 } }] });
  expect(overlaid.rules('openai', 'gpt-4o-2024-08-06')).toMatchObject({ maxTools: 7, maxOutputTokens: 16_384 });
});
