import Anthropic from '@anthropic-ai/sdk';
import {
  BedrockRuntimeClient,
  CountTokensCommand,
  InvokeModelCommand,
  InvokeModelWithResponseStreamCommand,
} from '@aws-sdk/client-bedrock-runtime';
import { GoogleGenAI } from '@google/genai';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import OpenAI from 'openai';
import { FakeProvider } from '../../apps/fake-provider/src';

const AWS = { accessKeyId: 'AKIDFAKE', secretAccessKey: 'fake-secret' };
const [QUERY, TEXT, PAGE] = ['tide tables', 'High tide is at noon.', 'https://example.com/tides'];
const ASK = [{ role: 'user' as const, content: QUERY }];

const fake = new FakeProvider({ awsCredentials: [AWS] });
let url: string;
beforeAll(async () => (url = await fake.listen(0)));
afterAll(() => fake.close());

const anthropic = () => new Anthropic({ baseURL: url, apiKey: 'key', authToken: null, maxRetries: 0 }).messages;
const openai = () =>
  new OpenAI({ baseURL: `${url}/v1`, apiKey: 'key', organization: null, project: null, maxRetries: 0 }).responses;

describe.each([false, true])('web search with stream=%s', (stream) => {
  test('OpenAI lists its sources and cites them', async () => {
    const request = {
      model: 'gpt-5',
      input: QUERY,
      tools: [{ type: 'web_search' as const }],
      include: ['web_search_call.action.sources' as const],
    };
    const { output } = await (stream ? openai().stream(request).finalResponse() : openai().create(request));
    expect(output).toMatchObject([
      { type: 'web_search_call', status: 'completed', action: { query: QUERY, sources: [{ url: PAGE }] } },
      { content: [{ text: TEXT, annotations: [{ type: 'url_citation', url: PAGE, end_index: TEXT.length }] }] },
    ]);
  });

  test('Anthropic counts its search, and accepts only its own results back', async () => {
    const tools = [{ type: 'web_search_20250305' as const, name: 'web_search' as const }];
    const request = { model: 'claude-fake', max_tokens: 99, messages: ASK, tools };
    const { content, usage } = await (stream
      ? anthropic().stream(request).finalMessage()
      : anthropic().create(request));
    expect(content).toMatchObject([
      { type: 'server_tool_use', input: { query: QUERY } },
      { type: 'web_search_tool_result', content: [{ url: PAGE }] },
      { text: TEXT, citations: [{ url: PAGE }] },
    ]);
    expect(usage.server_tool_use?.web_search_requests).toBe(1);
    const replay = (blocks: any) =>
      anthropic().create({ ...request, messages: [...ASK, { role: 'assistant', content: blocks }, ...ASK] });
    await expect(replay(content)).resolves.toMatchObject({ stop_reason: 'end_turn' });
    await expect(replay(content.slice(1))).rejects.toThrow('server_tool_use');
    for (const field of ['encrypted_content', 'encrypted_index']) {
      await expect(replay(JSON.parse(JSON.stringify(content).replace(`"${field}":"`, '$&x')))).rejects.toThrow(field);
    }
  });

  test('Gemini grounds its response', async () => {
    const { models } = new GoogleGenAI({ apiKey: 'key', vertexai: false, httpOptions: { baseUrl: url, fetch } });
    const request = { model: 'gemini-3-flash', contents: QUERY, config: { tools: [{ googleSearch: {} }] } };
    const chunks = [];
    if (stream) for await (const chunk of await models.generateContentStream(request)) chunks.push(chunk);
    else chunks.push(await models.generateContent(request));
    expect(chunks.map(({ text }) => text).join('')).toBe(TEXT);
    expect(chunks.at(-1)!.candidates![0]!.groundingMetadata).toMatchObject({
      webSearchQueries: [QUERY],
      groundingChunks: [{ web: { uri: PAGE } }],
      groundingSupports: [{ segment: { text: TEXT }, groundingChunkIndices: [0] }],
    });
  });
});

test.each([
  [QUERY, 'auto', 'message'],
  ['[fake: search=1]', 'auto', 'web_search_call'],
  ['[fake: search=1]', 'none', 'message'],
  [QUERY, { type: 'web_search' }, 'web_search_call'],
])('beside another tool, "%s" with the choice %j starts with a %s', async (input, tool_choice: any, type) => {
  const tools: any = [{ type: 'web_search' }, { type: 'function', name: 'f' }];
  expect((await openai().create({ model: 'gpt-5', input, tools, tool_choice })).output[0]!.type).toBe(type);
});

describe('InvokeModel', () => {
  const modelId = 'us.anthropic.claude-sonnet-5';
  const body = JSON.stringify({
    anthropic_version: 'bedrock-2023-05-31',
    max_tokens: 99,
    messages: ASK,
    tools: [{ type: 'bash_20250124', name: 'bash' }],
    tool_choice: { type: 'any' },
  });
  const bedrock = () =>
    new BedrockRuntimeClient({
      endpoint: url,
      region: 'us-east-1',
      credentials: { ...AWS },
      authSchemePreference: ['sigv4'],
      requestHandler: new NodeHttpHandler({ httpAgent: { keepAlive: false } }),
      defaultsMode: 'standard',
      retryMode: 'standard',
      maxAttempts: 1,
      useFipsEndpoint: false,
      useDualstackEndpoint: false,
      userAgentAppId: 'test',
    });

  test('calls a built-in tool, and reports the guardrail', async () => {
    const guarded = { modelId, body, guardrailIdentifier: 'abc' };
    const response = await bedrock().send(new InvokeModelCommand({ ...guarded, guardrailVersion: '1' }));
    expect(JSON.parse(response.body.transformToString())).toMatchObject({
      content: [{ type: 'tool_use', name: 'bash', input: { command: 'true' } }],
      'amazon-bedrock-guardrailAction': 'NONE',
    });
    await expect(bedrock().send(new InvokeModelCommand(guarded))).rejects.toThrow('guardrail version');
  });

  test('streams Messages events in chunks', async () => {
    const response = await bedrock().send(new InvokeModelWithResponseStreamCommand({ modelId, body }));
    const events = [];
    for await (const { chunk } of response.body!) events.push(JSON.parse(Buffer.from(chunk!.bytes!).toString()));
    expect(events[0].type).toBe('message_start');
    expect(events.map(({ delta }) => delta?.partial_json ?? '').join('')).toBe('{"command":"true"}');
    expect(events.at(-1)).toMatchObject({
      type: 'message_stop',
      'amazon-bedrock-invocationMetrics': { inputTokenCount: 6 },
    });
  });

  test('counts tokens', async () => {
    const input = { invokeModel: { body: Buffer.from(body) } };
    expect((await bedrock().send(new CountTokensCommand({ modelId, input }))).inputTokens).toBe(6);
  });
});
