import { BedrockRuntimeClient, ConverseCommand, ConverseStreamCommand } from '@aws-sdk/client-bedrock-runtime';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { bearer } from '../support/deployment';
import { target } from '../support/fleet';
import { MASTER_KEY, body } from '../support/gateway';
import { ECHO, calling } from '../support/guarded';
import { FIVE_KINDS, PolicyFleet, WAYS } from '../support/policy-fleet';
import { EMAIL } from '../support/sensitive';
import { eventually } from '../support/wait';
import { json } from '../support/wire';

const GUARDRAIL = { guardrailIdentifier: 'gr-1', guardrailVersion: '1' };
const schema = { type: 'object', properties: { city: { type: 'string' } } };
const TOOLS = { toolConfig: { tools: [{ toolSpec: { name: 'weather', inputSchema: { json: schema } } }] } };
const THINKING = {
  inferenceConfig: { maxTokens: 4000 },
  additionalModelRequestFields: { thinking: { type: 'enabled', budget_tokens: 2048 } },
};

let rig: PolicyFleet;
const clients: BedrockRuntimeClient[] = [];

beforeAll(async () => {
  const edits = { defaults: { converse: { inferenceConfig: { maxTokens: 7 } } }, drop: ['requestMetadata'] };
  const models = {
    'arn:a/b:0': { targets: [target('chat')] },
    edited: { targets: [target('bedrock', 'bedrock', edits)] },
    'strict/*': { targets: [{ provider: 'scripted', model: '*', safety: { guardrailConfig: GUARDRAIL } }] },
    similar: { targets: [target('chat')], cache: { semantic: { model: 'chat/embed' } } },
  };
  const env = { SLUICE_H2C: 'true', SLUICE_HEARTBEAT_INTERVAL: '1s' };
  rig = await PolicyFleet.start(models, { type: 'bedrock', region: 'us-east-1' }, env);
});

afterEach(async () => {
  for (const client of clients.splice(0)) client.destroy();
  await rig.gateway.expectIdle();
});

const user = (...content: object[]) => ({ role: 'user', content });
const HELLO = { messages: [user({ text: 'Hello' })] };
const post = (path: string, request: object, key = MASTER_KEY) =>
  rig.gateway.send(`/model/${path}`, request, bearer(key));

/** The SDK speaks HTTP/2 unless it is given another handler. */
function sdk(token: string, isHttp1: boolean) {
  const client = new BedrockRuntimeClient({
    endpoint: rig.gateway.url,
    region: 'us-east-1',
    token: { token },
    authSchemePreference: ['httpBearerAuth'],
    ...(isHttp1 && { requestHandler: new NodeHttpHandler({ httpAgent: { keepAlive: false } }) }),
    defaultsMode: 'standard',
    retryMode: 'standard',
    maxAttempts: 1,
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    userAgentAppId: 'test',
  });
  clients.push(client);
  return client;
}

/** Builds a stream's message as an application does. */
async function collect(events: AsyncIterable<any>) {
  const response: any = { content: [] };
  const inputs: string[] = [];
  for await (const event of events) {
    const { contentBlockIndex: i, start, delta } = event.contentBlockStart ?? event.contentBlockDelta ?? {};
    const { content } = Object.assign(response, event.messageStop, event.metadata);
    expect(Object.keys(event).join()).toMatch(/^(?:message|contentBlock|metadata)/);
    if (start) content[i] = start;
    if (delta?.text !== undefined) (content[i] ??= { text: '' }).text += delta.text;
    if (delta?.toolUse) inputs[i] = (inputs[i] ?? '') + delta.toolUse.input;
    if (delta?.reasoningContent) {
      const { reasoningText } = (content[i] ??= { reasoningContent: { reasoningText: { text: '' } } }).reasoningContent;
      reasoningText.text += delta.reasoningContent.text ?? '';
      reasoningText.signature = delta.reasoningContent.signature;
    }
  }
  inputs.forEach((input, i) => (response.content[i].toolUse.input = JSON.parse(input || '{}')));
  return response;
}

async function ask(
  way: { model: string; stream: boolean; isHttp1?: boolean },
  prompt: any,
  more: object = {},
  key = MASTER_KEY,
) {
  const client = sdk(key, way.isHttp1 ?? false);
  const request = {
    modelId: way.model,
    messages: typeof prompt === 'string' ? [user({ text: prompt })] : prompt,
    ...more,
  };
  const sent: any = await (way.stream
    ? client.send(new ConverseStreamCommand(request))
    : client.send(new ConverseCommand(request)));
  const { content, stopReason, usage } = way.stream ? await collect(sent.stream) : { ...sent, ...sent.output.message };
  const text = content.map((block: any) => block.text ?? '').join('');
  const calls: any[] = content.flatMap((block: any) => block.toolUse ?? []);
  return { content, text, calls, stopReason, usage, id: sent.$metadata.requestId };
}

describe.each([...WAYS, { model: 'anthropic', stream: true, isHttp1: true }])('$model, stream $stream', (way) => {
  test('a response has its text, its end and the usage that the ledger has', async () => {
    const { text, stopReason, usage, id } = await ask(way, `é😀${ECHO}`, { system: [{ text: 'Be brief.' }] });
    expect([text, stopReason]).toEqual([`é😀${ECHO}`, 'end_turn']);
    expect(rig.fleet.last.raw).toContain('Be brief.');
    expect(await rig.deployment.row(new Response(null, { headers: { 'x-request-id': id } }))).toMatchObject({
      endpoint: 'converse',
      input_tokens: usage.inputTokens,
      output_tokens: usage.outputTokens,
    });
  });

  test('parallel calls and their signatures survive a tool loop', async () => {
    const question = user({ text: calling('{"city":"Oslo"}', 2) });
    const { calls, content, stopReason } = await ask(way, [question], { ...TOOLS, ...THINKING });
    expect([calls.map(({ input }) => input.city), stopReason]).toEqual([['Oslo', 'Oslo'], 'tool_use']);
    expect(content[0].reasoningContent.reasoningText.text).toBe('Let me think.');
    const results = calls.map(({ toolUseId }, i) => ({ toolResult: { toolUseId, content: [{ text: `r${i}` }] } }));
    const { text } = await ask(way, [question, { role: 'assistant', content }, user(...results)], {
      ...TOOLS,
      ...THINKING,
    });
    expect(text).toBe('Results: r0 | r1');
    const isSigned = /"(?:signature|thoughtSignature|encrypted_content)":"(?!skip_)/.test(rig.fleet.last.raw);
    expect(isSigned).toBe(way.model !== 'chat');
  });

  test('a schema, a token cap and an image apply', async () => {
    const given = { ...schema, required: ['city'], additionalProperties: false };
    const textFormat = { type: 'json_schema', structure: { jsonSchema: { schema: JSON.stringify(given) } } };
    expect(JSON.parse((await ask(way, 'Hi', { outputConfig: { textFormat } })).text)).toEqual({ city: 'fake' });
    expect((await ask(way, '[fake: tokens=50]', { inferenceConfig: { maxTokens: 20 } })).stopReason).toBe('max_tokens');
    const image = { format: 'png', source: { bytes: Buffer.from('\x89PNG1234', 'latin1') } };
    expect((await ask(way, [user({ text: 'Look' }, { image })], {}, rig.keys.in)).text).toMatch(/^Saw: image\/png/);
  });

  test.each(['error=3', 'cut=3'])('the SDK throws at %s', async (fault) => {
    const name = way.stream ? 'ModelStreamErrorException' : 'ServiceUnavailableException';
    await expect(ask(way, `[fake: ${fault}]`)).rejects.toMatchObject({
      name,
      message: expect.stringMatching(/provider/),
    });
  });

  test('output guardrails redact text and arguments, and block', async () => {
    expect((await ask(way, `${ECHO} ${EMAIL}`, {}, rig.keys.out)).text).toBe(`${ECHO} [EMAIL]`);
    expect((await ask(way, calling(`{"name":"${EMAIL}"}`), TOOLS, rig.keys.out)).calls[0].input).toEqual({
      name: '[EMAIL]',
    });
    await expect(ask(way, `${ECHO} ${EMAIL}`, {}, rig.keys['stop-out'])).rejects.toMatchObject({
      name: 'ValidationException',
    });
  });

  test('the cache serves a repeated request, and no empty response', async () => {
    const twice = (prompt: string) =>
      rig.fleet.during(async () => {
        const cached = { ...way, model: `cached-${way.model}` };
        const text = `${prompt} ${JSON.stringify(way)}`;
        expect((await ask(cached, text)).content).toEqual((await ask(cached, text)).content);
      });
    expect([(await twice('Hi')).length, (await twice('[fake: tokens=0]')).length]).toEqual([1, 2]);
  });

  test('the content log keeps the prompt, the text and the calls', async () => {
    const key = await rig.key({ team: await rig.deployment.team({ log_content: true }) });
    const { id } = await ask(way, calling('{"city":"Oslo"}').replace(']', ' say=2]'), TOOLS, key);
    const kept = await rig.deployment.admin(`GET requests/${id}/content`);
    expect(kept).toMatchObject({
      prompt: expect.stringContaining('say=2'),
      answer: expect.stringMatching(/^\w+ \w+[^]*Oslo/),
    });
  });
});

describe.each(FIVE_KINDS)('%s', (model) => {
  test('input guardrails read calls, results and text files', async () => {
    const bytes = Buffer.from(`Write to ${EMAIL}`).toString('base64');
    const messages = [
      user({ text: EMAIL }, { document: { source: { bytes }, name: 'Notes', format: 'md' } }),
      { role: 'assistant', content: [{ toolUse: { toolUseId: 'call12345', name: 'weather', input: { id: EMAIL } } }] },
      user({ toolResult: { toolUseId: 'call12345', content: [{ json: { name: EMAIL } }] } }),
    ];
    expect(
      (await post(`${model}/converse`, { messages, system: [{ text: EMAIL }], ...TOOLS }, rig.keys.in)).status,
    ).toBe(200);
    const { raw } = rig.fleet.last;
    expect([raw.includes(EMAIL), raw.includes(bytes), raw.split('[EMAIL]').length > 4]).toEqual([false, false, true]);
  });

  test.each([{}, { system: [{ text: 'Own.' }] }])('a system prompt is added to %j', async (more) => {
    expect((await post(`${model}/converse`, { ...HELLO, ...more }, rig.keys.rules)).status).toBe(200);
    expect(rig.fleet.last.raw).toMatch('system' in more ? /Be kind\..*Own\./ : /Be kind\./);
  });

  test.each([{}, { inferenceConfig: { temperature: 1 } }])('a budget caps the output of %j', async (more) => {
    const key = await rig.key({ budget: { usd: 3, period: 'total' } });
    const reply = await post(`${model}/converse`, { messages: [user({ text: '[fake: tokens=3000]' })], ...more }, key);
    expect([reply.headers.has('x-sluice-token-cap'), (await body(reply)).stopReason]).toEqual([true, 'max_tokens']);
  });

  test("a client's guardrail reaches Bedrock, and rules out other targets", async () => {
    const reply = await post(`${model}/converse`, { ...HELLO, guardrailConfig: GUARDRAIL });
    expect(reply.ok ? rig.fleet.last.body.guardrailConfig : reply.status).toEqual(
      model === 'bedrock' ? GUARDRAIL : 400,
    );
  });
});

test('a request reaches Bedrock with only its own fields', async () => {
  const request = { ...HELLO, requestMetadata: { a: 'b' }, additionalModelRequestFields: { top_k: 5 } };
  const reply = await post('bedrock/converse-stream', request);
  await reply.arrayBuffer();
  expect([reply.headers.get('content-type'), rig.fleet.last.body]).toEqual([
    'application/vnd.amazon.eventstream',
    request,
  ]);
});

test.each([
  ['anthropic', 'bedrock'],
  ['chat', 'bedrock'],
  ['bedrock', 'gemini'],
])('a tool loop moves from %s to %s', async (from, to) => {
  const question = user({ text: calling('{}') });
  const { content, calls } = await ask({ model: from, stream: false }, [question], { ...TOOLS, ...THINKING });
  const result = user({ toolResult: { toolUseId: calls[0].toolUseId, content: [{ text: 'sun' }] } });
  const messages = [question, { role: 'assistant', content }, result];
  const sent = await rig.fleet.during(() => ask({ model: to, stream: false }, messages, { ...TOOLS, ...THINKING }));
  expect(sent.map(({ raw }) => raw.includes('sluice.1.'))).toEqual([false]);
});

test('the SDK skips heartbeats', async () => {
  expect((await ask({ model: 'chat', stream: true }, '[fake: latency=1800]')).stopReason).toBe('end_turn');
});

test("a model's name may hold slashes and colons, and refusals are the SDK's exceptions", async () => {
  const key = await rig.key({ models: ['arn:a/b:0'] });
  const outcome = (model: string, given: string, prompt = 'Hi') =>
    ask({ model, stream: true }, prompt, {}, given).then(
      ({ stopReason }) => stopReason,
      ({ name }) => name,
    );
  expect(await outcome('arn:a/b:0', key)).toBe('end_turn');
  expect(await outcome('chat', key)).toBe('AccessDeniedException');
  expect(await outcome('chat', 'sk-wrong')).toBe('AccessDeniedException');
  expect(await outcome('unknown', MASTER_KEY)).toBe('ResourceNotFoundException');
  expect(await outcome('bedrock', MASTER_KEY, '[fake: status=400]')).toBe('ValidationException');
  expect((await post('chat/invoke', {})).headers.get('x-amzn-errortype')).toBe('ResourceNotFoundException');
});

const inS3 = { image: { format: 'png', source: { s3Location: { uri: 's3://bucket/a.png' } } } };

test.each([
  [{ messages: [user(inS3)] }, 404],
  [{ messages: [user({ toolResult: { toolUseId: 'a', content: [inS3] } })] }, 404],
  [{ projectIdentifier: 'abc' }, 404],
  [{ additionalModelRequestFields: { max_tokens: 9999 } }, 400],
  [{ inferenceConfig: { maxTokens: '9999' } }, 400],
])('%j reaches no provider', async (more, status) => {
  const sent = await rig.fleet.during(async () =>
    expect((await post('bedrock/converse', { ...HELLO, ...more })).status).toBe(status),
  );
  expect(sent).toEqual([]);
});

test('a large image is not counted as text against a token limit', async () => {
  const key = await rig.key({ tpm: 20_000 });
  const image = { format: 'png', source: { bytes: `iVBORw0KGgoA${'A'.repeat(400_000)}` } };
  const request = { messages: [user({ text: 'Look' }, { image })], inferenceConfig: { maxTokens: 50 } };
  expect((await post('bedrock/converse', request, key)).status).toBe(200);
});

test("a target's edits and guardrail apply, and the guardrail's trace is withheld", async () => {
  await post('edited/converse', { ...HELLO, requestMetadata: { a: 'b' } });
  expect(rig.fleet.last.body).toEqual({ ...HELLO, inferenceConfig: { maxTokens: 7 } });
  const answer = {
    output: { message: { role: 'assistant', content: [{ text: 'No.' }] } },
    stopReason: 'guardrail_intervened',
  };
  const lane = rig.upstream.lane((response) => json(response, { ...answer, trace: { guardrail: {} } }));
  expect(await body(post(`strict%2F${lane.model}/converse`, HELLO))).toEqual(answer);
  expect(lane.calls[0]!.body.guardrailConfig).toEqual(GUARDRAIL);
});

test('the semantic cache embeds the question', async () => {
  const sent = await rig.fleet.during(() => post('similar/converse', HELLO));
  await eventually(() => expect(sent[0]!.body.input).toBe('Hello'));
});

test.each([
  [1.5, undefined],
  [4.5, { type: 'enabled', budget_tokens: expect.any(Number) }],
])("Claude's thinking fits under the token cap of a budget of $%d", async (usd, thinking) => {
  const key = await rig.key({ budget: { usd, period: 'total' } });
  const additionalModelRequestFields = { thinking: { type: 'enabled', budget_tokens: 30_000 } };
  const reply = await post('bedrock/converse', { ...HELLO, additionalModelRequestFields }, key);
  expect([reply.status, reply.headers.get('x-sluice-dropped')]).toEqual([200, 'thinking']);
  expect(rig.fleet.last.body.additionalModelRequestFields.thinking).toEqual(thinking);
});

test('a cache point after reasoning marks the text before it', async () => {
  const content = [{ text: 'Hi' }, { reasoningContent: {} }, { cachePoint: { type: 'default' } }];
  await post('anthropic/converse', {
    messages: [...HELLO.messages, { role: 'assistant', content }, ...HELLO.messages],
  });
  expect(rig.fleet.last.body.messages[1].content).toMatchObject([{ text: 'Hi', cache_control: { type: 'ephemeral' } }]);
});
