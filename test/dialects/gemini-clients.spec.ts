import { GoogleGenAI, Type, type GenerateContentConfig } from '@google/genai';
import { bearer } from '../support/deployment';
import { target } from '../support/fleet';
import { MASTER_KEY, body } from '../support/gateway';
import { ECHO, calling } from '../support/guarded';
import { FIVE_KINDS, PolicyFleet, WAYS } from '../support/policy-fleet';
import { EMAIL } from '../support/sensitive';
import { eventually } from '../support/wait';
import { event, json, sse } from '../support/wire';

const STRICT = [{ category: 'HARM_CATEGORY_HARASSMENT', threshold: 'BLOCK_LOW_AND_ABOVE' }];
const parameters = { type: Type.OBJECT, properties: { city: { type: Type.STRING, nullable: true } } };
const tools = [{ functionDeclarations: [{ name: 'weather', parameters }] }];
const THINKING = { thinkingConfig: { includeThoughts: true, thinkingBudget: 2048 } };

let rig: PolicyFleet;

beforeAll(async () => {
  const edits = { defaults: { generate_content: { generationConfig: { seed: 7 } } }, drop: ['labels'] };
  const models = {
    'a/b:c': { targets: [target('chat')] },
    edited: { targets: [target('gemini', 'gemini', edits)] },
    picky: { targets: [target('gemini', 'gemini', { rules: { dropped_fields: ['labels'] } })] },
    strict: { targets: [target('gemini', 'gemini', { safety: { safetySettings: STRICT } })] },
    'embeds-gemini': { targets: [{ provider: 'gemini', model: 'gemini-embedding-001' }], cache: true },
    'embeds-chat': { targets: [{ provider: 'chat', model: 'embed' }], cache: true },
    similar: { targets: [target('chat')], cache: { semantic: { model: 'chat/embed' } } },
  };
  rig = await PolicyFleet.start(models, { type: 'gemini' });
});

afterEach(() => rig.gateway.expectIdle());

const sdk = (apiKey = MASTER_KEY) =>
  new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl: rig.gateway.url, fetch } });
const user = (...parts: object[]) => ({ role: 'user', parts });
const post = (path: string, request: object, key = MASTER_KEY) =>
  rig.gateway.send(`/v1beta/models/${path}`, request, bearer(key));
const HELLO = { contents: [user({ text: 'Hello' })] };

async function ask(
  way: { model: string; stream: boolean },
  contents: any,
  config: GenerateContentConfig = {},
  key?: string,
) {
  const { models } = sdk(key);
  const request = { model: way.model, contents, config };
  const chunks: any[] = way.stream ? [] : [await models.generateContent(request)];
  if (way.stream) for await (const chunk of await models.generateContentStream(request)) chunks.push(chunk);
  const history = chunks.flatMap((chunk) => chunk.candidates?.[0].content ?? []);
  const parts = history.flatMap((content) => content.parts ?? []);
  const joined = (thought: boolean) => parts.map((part) => (!part.thought === !thought && part.text) || '').join('');
  const calls = parts.flatMap((part) => part.functionCall ?? []);
  const last = chunks.at(-1);
  return { text: joined(false), thought: joined(true), calls, history, last, headers: last.sdkHttpResponse.headers };
}

describe.each([...WAYS, { model: 'vertex-gemini', stream: true }])('$model, stream $stream', (way) => {
  test('a response has its text, its end and the usage that the ledger has', async () => {
    const { text, last, headers } = await ask(way, `é😀${ECHO}`, { systemInstruction: 'Be brief.' });
    expect([text, last.candidates[0].finishReason]).toEqual([`é😀${ECHO}`, 'STOP']);
    expect(rig.fleet.last.raw).toContain('Be brief.');
    expect(await rig.deployment.row(new Response(null, { headers }))).toMatchObject({
      endpoint: 'generate_content',
      input_tokens: last.usageMetadata.promptTokenCount,
      output_tokens: last.usageMetadata.candidatesTokenCount,
    });
  });

  test.each([true, false])('parallel calls and their signatures survive a tool loop (ids: %s)', async (keepsIds) => {
    const question = user({ text: calling('{"city":"Oslo"}', 2) });
    const { calls, history, thought } = await ask(way, [question], { tools, ...THINKING });
    expect([calls.map(({ args }) => args.city), thought]).toEqual([['Oslo', 'Oslo'], 'Let me think.']);
    if (!keepsIds) for (const call of calls) delete call.id;
    const results = calls.map(({ id, name }, i) => ({ functionResponse: { id, name, response: { output: `r${i}` } } }));
    // As Gemini CLI does, the client keeps one turn without its thoughts.
    const turn = { role: 'model', parts: history.flatMap(({ parts }) => parts).filter((part) => !part.thought) };
    const { text } = await ask(way, [question, turn, user(...results)], { tools, ...THINKING });
    expect(text).toBe('Results: r0 | r1');
    const isSigned = /"(?:signature|thoughtSignature|encrypted_content)":"(?!skip_)/.test(rig.fleet.last.raw);
    expect(isSigned).toBe(way.model !== 'chat');
  });

  test('a schema and a token cap apply', async () => {
    const responseSchema = { type: Type.OBJECT, properties: { n: { type: Type.INTEGER } }, required: ['n'] };
    const { text } = await ask(way, 'Hi', { responseMimeType: 'application/json', responseSchema });
    expect(JSON.parse(text)).toEqual({ n: 1 });
    const { last } = await ask(way, '[fake: tokens=50]', { maxOutputTokens: 20 });
    expect(last.candidates[0].finishReason).toBe('MAX_TOKENS');
  });

  test.each(['error=3', 'cut=3'])('the SDK throws at %s', async (fault) => {
    await expect(ask(way, `[fake: ${fault}]`)).rejects.toMatchObject({ name: 'ApiError', status: 502 });
  });

  test('output guardrails redact text and arguments, and block', async () => {
    expect((await ask(way, `${ECHO} ${EMAIL}`, {}, rig.keys.out)).text).toBe(`${ECHO} [EMAIL]`);
    const { calls } = await ask(way, calling(`{"name":"${EMAIL}"}`), { tools }, rig.keys.out);
    expect(calls[0].args).toEqual({ name: '[EMAIL]' });
    await expect(ask(way, `${ECHO} ${EMAIL}`, {}, rig.keys['stop-out'])).rejects.toMatchObject({ name: 'ApiError' });
  });

  test('the cache serves a repeated request, and no empty response', async () => {
    const cached = { ...way, model: `cached-${way.model}` };
    const [first, second] = [await ask(cached, 'Hi'), await ask(cached, 'Hi')];
    expect([first.headers['x-sluice-cache'], second.headers['x-sluice-cache'], second.text]).toEqual([
      'miss',
      'hit',
      first.text,
    ]);
    await ask(cached, '[fake: tokens=0]');
    expect((await ask(cached, '[fake: tokens=0]')).headers['x-sluice-cache']).toBe('miss');
  });

  test('the content log keeps the prompt, the text and the calls', async () => {
    const key = await rig.key({ team: await rig.deployment.team({ log_content: true }) });
    const { headers } = await ask(way, calling('{"city":"Oslo"}').replace(']', ' say=2]'), { tools }, key);
    const kept = await rig.deployment.admin(`GET requests/${headers['x-request-id']}/content`);
    expect(kept).toMatchObject({
      prompt: expect.stringContaining('say=2'),
      answer: expect.stringMatching(/^\w+ \w+[^]*Oslo/),
    });
  });
});

describe.each([...FIVE_KINDS, 'vertex-gemini'])('%s', (model) => {
  test('tokens are counted, in either form of request', async () => {
    const { totalTokens } = await sdk().models.countTokens({ model, contents: 'Hello there' });
    const generateContentRequest = {
      model: 'models/other',
      ...HELLO,
      systemInstruction: user({ text: 'word '.repeat(99) }),
    };
    expect(totalTokens).toBeGreaterThan(0);
    expect((await body(post(`${model}:countTokens`, { generateContentRequest }))).totalTokens).toBeGreaterThan(99);
  });

  test('input guardrails read every spelling, tool result and text file', async () => {
    const file = Buffer.from(`Write to ${EMAIL}`).toString('base64');
    const contents = [
      { parts: { text: EMAIL } },
      { role: 'model', parts: [{ function_call: { name: 'weather', args: { id: EMAIL } } }] },
      user(
        { function_response: { name: 'weather', response: { name: EMAIL } } },
        { inline_data: { data: file, mime_type: 'text/plain' } },
      ),
    ];
    const request = {
      contents,
      tools: { function_declarations: { name: 'weather' } },
      system_instruction: { parts: { text: EMAIL } },
    };
    expect((await post(`${model}:generateContent`, request, rig.keys.in)).status).toBe(200);
    const { raw } = rig.fleet.last;
    expect([raw.includes(EMAIL), raw.includes(file), raw.split('[EMAIL]').length > 4]).toEqual([false, false, true]);
  });

  test.each([{}, { system_instruction: { parts: [{ text: 'Own.' }] } }])(
    'a system prompt is added to %j',
    async (more) => {
      await post(`${model}:generateContent`, { ...HELLO, ...more }, rig.keys.rules);
      expect(rig.fleet.last.raw).toMatch('system_instruction' in more ? /Be kind\..*Own\./ : /Be kind\./);
    },
  );

  test.each([{}, { generation_config: { temperature: 1 } }])('a budget caps the output of %j', async (more) => {
    const key = await rig.key({ budget: { usd: 3, period: 'total' } });
    const reply = await post(
      `${model}:generateContent`,
      { contents: [user({ text: '[fake: tokens=3000]' })], ...more },
      key,
    );
    expect(Number(reply.headers.get('x-sluice-token-cap'))).toBeLessThan(3000);
    expect((await body(reply)).candidates[0].finishReason).toBe('MAX_TOKENS');
  });

  test("a client's safety settings reach Gemini, and rule out other targets", async () => {
    const reply = await post(`${model}:generateContent`, { ...HELLO, safetySettings: STRICT });
    expect(reply.ok ? rig.fleet.last.body.safetySettings : reply.status).toEqual(
      model.endsWith('gemini') ? STRICT : 400,
    );
  });
});

test.each([
  'chat/embed',
  'gemini/gemini-embedding-001',
  'vertex-gemini/text-embedding-005',
  'bedrock/amazon.titan-embed-text-v2:0',
])('%s embeds a batch and a single text, behind guardrails', async (model) => {
  const config = { outputDimensionality: 256, taskType: 'RETRIEVAL_QUERY' };
  const { embeddings } = await sdk().models.embedContent({ model, contents: ['a', '[EMAIL]'], config });
  expect(embeddings!.map(({ values }) => values!.length)).toEqual([256, 256]);
  const request = { model: 'models/other', content: { parts: [{ text: EMAIL }] }, output_dimensionality: 256 };
  expect((await body(post(`${model}:embedContent`, request, rig.keys.in))).embedding).toEqual(embeddings![1]);
  expect(rig.fleet.last.raw).not.toContain('other');
});

test('a request reaches Gemini with only its own fields', async () => {
  const request = { ...HELLO, generationConfig: { candidateCount: 2 }, labels: { my_label: 'x' } };
  const reply = await post('gemini:streamGenerateContent?alt=sse', { ...request, model: 'other' });
  expect((await reply.text()).match(/"finishReason"/g)).toHaveLength(2);
  expect(rig.fleet.last.body).toEqual(request);
});

test.each([
  ['anthropic', 'gemini'],
  ['chat', 'gemini'],
  ['gemini', 'anthropic'],
])('a tool loop moves from %s to %s', async (from, to) => {
  const question = user({ text: calling('{}') });
  const { history } = await ask({ model: from, stream: false }, [question], { tools, ...THINKING });
  const result = user({ functionResponse: { name: 'weather', response: { output: 'sun' } } });
  expect((await ask({ model: to, stream: false }, [question, ...history, result], { tools })).text).toBe(
    'Results: sun',
  );
});

test.each(['gemini', 'anthropic'])('a body of several megabytes reaches %s whole', async (model) => {
  const long = 'é "word" '.repeat(400_000);
  const turn = { role: 'model', parts: [{ functionCall: { name: 'weather', args: { long } } }] };
  const result = user({ functionResponse: { name: 'weather', response: { args: { long }, long } } });
  await ask({ model, stream: false }, [user({ text: 'Hi' }), turn, result, user({ text: 'Go on.' })], { tools });
  expect(rig.fleet.last.raw.split('word').length).toBe(1_200_001);
});

test('the models are listed, and a name may hold slashes and colons', async () => {
  const key = await rig.key({ models: ['a/b:c'] });
  expect((await sdk(key).models.list()).page.map(({ name }) => name)).toEqual(['models/a/b:c']);
  expect(await sdk(key).models.get({ model: 'a/b:c' })).toMatchObject({ displayName: 'a/b:c' });
  expect((await post('a%2Fb%3Ac%3AgenerateContent', HELLO, key)).status).toBe(200);
  await expect(ask({ model: 'gemini', stream: false }, 'Hi', {}, key)).rejects.toMatchObject({ status: 403 });
});

test('a key in the query is accepted, and goes nowhere else', async () => {
  const key = await rig.key();
  const send = (path: string, method = 'POST', given = key) =>
    fetch(`${rig.gateway.url}/v1beta/${path}?key=${given}`, {
      method,
      body: method === 'GET' ? null : JSON.stringify(HELLO),
    });
  const replies = [
    await send('models/gemini:generateContent'),
    await send('models', 'GET'),
    await send('models/gemini:predict'),
    await send('cachedContents'),
    await send('models/gemini:streamGenerateContent'),
    await send('models/gemini:generateContent', 'POST', `${key}x`),
  ];
  const bodies = await Promise.all(replies.map(body));
  const statuses = [undefined, undefined, 'NOT_FOUND', 'NOT_FOUND', 'INVALID_ARGUMENT', 'UNAUTHENTICATED'];
  expect(bodies.map(({ error }) => error?.status)).toEqual(statuses);
  await Promise.all(replies.map((reply) => rig.gateway.record(reply)));
  expect(JSON.stringify([bodies, rig.gateway.stdout, rig.gateway.stderr, rig.fleet.last])).not.toContain(key);
});

test.each([
  { cachedContent: 'cachedContents/abc' },
  { cached_content: 'cachedContents/abc' },
  { tools: [{ file_search: { file_search_store_names: ['fileSearchStores/abc'] } }] },
  { tools: [{ retrieval: { vertexAiSearch: { datastore: 'abc' } } }] },
  ...['gs://bucket/a.pdf', 'files/abc', 'https://generativelanguage.googleapis.com/v1beta/files/abc'].map((uri) => ({
    contents: [user({ file_data: { file_uri: uri } })],
  })),
])("what is stored in the gateway's account is not found: %j", async (more) => {
  const sent = await rig.fleet.during(async () => {
    for (const action of ['generateContent', 'countTokens'])
      expect((await body(post(`gemini:${action}`, { ...HELLO, ...more }))).error).toMatchObject({ code: 404 });
  });
  expect(sent).toEqual([]);
});

test.each([
  ['gemini', { generationConfig: { maxOutputTokens: 1, max_output_tokens: 9999 } }, /appears twice/],
  ['gemini', { generationConfig: { maxOutputTokens: -1 } }, /whole number/],
  ['gemini', { contents: 'Hi' }, /must be an array/],
  ['gemini', { toolConfig: { functionCallingConfig: { streamFunctionCallArguments: true } } }, /whole/],
  ['chat', { tools: [{ codeExecution: {} }] }, /codeExecution/],
  ['chat', { generationConfig: { candidateCount: 2 } }, /candidateCount/],
])('%s refuses %j', async (model, more, message) => {
  const { error } = await body(post(`${model}:generateContent`, { ...HELLO, ...more }));
  expect(error).toMatchObject({ code: 400, status: 'INVALID_ARGUMENT', message: expect.stringMatching(message) });
});

test('a token count leaves out the fields that the model refuses', async () => {
  const { headers } = await post('picky:countTokens', { ...HELLO, labels: { a: 'b' } });
  expect(headers.get('x-sluice-dropped')).toBe('labels');
  expect(rig.fleet.last.body).toEqual({ generateContentRequest: { model: expect.any(String), ...HELLO } });
});

test("a target's edits and safety settings apply", async () => {
  await post('edited:generateContent', { ...HELLO, generationConfig: {}, labels: { a: 'b' } });
  expect(rig.fleet.last.body).toEqual({ ...HELLO, generationConfig: { seed: 7 } });
  await post('strict:generateContent', { ...HELLO, safety_settings: [{ ...STRICT[0], threshold: 'OFF' }] });
  expect(rig.fleet.last.body).toEqual({ ...HELLO, safetySettings: STRICT });
});

test('the semantic cache embeds the question', async () => {
  const sent = await rig.fleet.during(() => post('similar:generateContent', HELLO));
  await eventually(() => expect(sent[0]!.body.input).toBe('Hello'));
});

test('a match that spans the parts of the last chunk is redacted, and so are token lists', async () => {
  const parts = [{ text: EMAIL.slice(0, 6) }, { text: EMAIL.slice(6) }];
  const logprobsResult = { chosenCandidates: [{ token: 'jane' }] };
  const chunk = { candidates: [{ content: { parts }, logprobsResult, finishReason: 'STOP' }] };
  const { model } = rig.upstream.lane((response) => sse(response).end(event(chunk)));
  const { text, last } = await ask({ model: `scripted/${model}`, stream: true }, 'Hi', {}, rig.keys.out);
  expect([text, JSON.stringify(last).includes('jane')]).toEqual(['[EMAIL]', false]);
});

test('a blocked prompt is relayed, and a stream that merely stops fails', async () => {
  const blocked = { promptFeedback: { blockReason: 'SAFETY' } };
  const lane = rig.upstream.lane((response) => json(response, blocked));
  expect(await body(post(`scripted/${lane.model}:generateContent`, HELLO))).toEqual(blocked);
  const chunk = event({ candidates: [{ content: { parts: [{ text: 'Hi' }] } }] });
  const { model } = rig.upstream.lane((response) => sse(response).end(chunk));
  const text = await (await post(`scripted/${model}:streamGenerateContent?alt=sse`, HELLO)).text();
  expect(JSON.parse(text.split('\n\n').at(-1)!).error).toMatchObject({ code: 502, status: 'UNAVAILABLE' });
});

test.each(['gemini', 'chat'])('a single text and a batch of one do not share a cache entry at %s', async (kind) => {
  const request = { content: { parts: [{ text: 'Hi' }] } };
  const embed = async (action: string, sent: object) => {
    const reply = await post(`embeds-${kind}:${action}`, sent);
    const { headers } = reply;
    return [Object.keys(await body(reply))[0], headers.get('x-sluice-cache'), headers.get('x-sluice-dropped')];
  };
  expect(await embed('embedContent', request)).toEqual(['embedding', 'miss', null]);
  expect(await embed('batchEmbedContents', { requests: [request] })).toEqual(['embeddings', 'miss', null]);
  expect(await embed('embedContent', request)).toEqual(['embedding', 'hit', null]);
});

test("a content without a role reaches Vertex as the user's", async () => {
  const contents = [{ parts: [{ text: 'Hello' }] }];
  await post('vertex-gemini:generateContent', { contents });
  expect(rig.fleet.last.body).toEqual(HELLO);
  await post('vertex-gemini:countTokens', { generateContentRequest: { contents } });
  expect(rig.fleet.last.body).toEqual(HELLO);
});

test.each(['utf8', 'utf16le'] as const)('a body in %s may start with a byte order mark', async (encoding) => {
  const reply = await fetch(`${rig.gateway.url}/v1beta/models/gemini:generateContent`, {
    method: 'POST',
    headers: { 'x-goog-api-key': MASTER_KEY },
    body: Buffer.from(`\ufeff${JSON.stringify(HELLO)}`, encoding),
  });
  expect((await body(reply)).candidates[0].finishReason).toBe('STOP');
});

test.each(['gemini', 'chat'])('input guardrails read a JSON file whose type has a charset, for %s', async (model) => {
  const data = Buffer.from(JSON.stringify({ to: EMAIL })).toString('base64');
  const contents = [user({ text: 'Read' }, { inlineData: { mimeType: 'application/json; charset=utf-8', data } })];
  const [sent] = await rig.fleet.during(() => post(`${model}:generateContent`, { contents }, rig.keys.in));
  expect([sent!.raw.includes(data), sent!.raw.includes(EMAIL)]).toEqual([false, false]);
});

test("Google's key header is read after a base URL that ends in a slash", async () => {
  const request = { method: 'POST', headers: { 'x-goog-api-key': MASTER_KEY }, body: JSON.stringify(HELLO) };
  expect((await fetch(`${rig.gateway.url}//v1beta/models/gemini:generateContent`, request)).status).toBe(200);
});
