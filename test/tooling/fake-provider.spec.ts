import { join } from 'node:path';
import OpenAI from 'openai';
import { FakeProvider } from '../../apps/fake-provider/src';
import { Gateway, HELLO, ROOT, body, refusal } from '../support/gateway';
import { eventually } from '../support/wait';

const fake = new FakeProvider({ apiKey: 'sk-fake' });
let url: string;
let openai: OpenAI;

beforeAll(async () => {
  url = await fake.listen(0);
  openai = new OpenAI({ baseURL: `${url}/v1`, apiKey: 'sk-fake', organization: null, project: null, maxRetries: 0 });
});
beforeEach(() => fetch(`${url}/stats`, { method: 'DELETE' }));
afterAll(() => fake.close());

const scripted = (script: string) => [{ role: 'user' as const, content: `[fake: ${script}]` }];
const post = (fields: object, headers = {}, signal?: AbortSignal) =>
  fetch(`${url}/v1/chat/completions`, {
    method: 'POST',
    headers: { authorization: 'Bearer sk-fake', ...headers },
    body: JSON.stringify({ model: 'demo', messages: HELLO, ...fields }),
    signal,
  });

test('a stream folds into the non-streaming response, and both are counted', async () => {
  const request = { model: 'any', messages: scripted('tokens=40'), n: 2, max_tokens: 20 };
  const whole = await openai.chat.completions.create(request);
  const folded = await openai.chat.completions
    .stream({ ...request, stream_options: { include_usage: true } })
    .finalChatCompletion();
  expect(folded).toMatchObject({ choices: whole.choices, usage: whole.usage });
  expect(
    whole.choices.map(({ message, finish_reason }) => [message.content!.split(' ').length, finish_reason]),
  ).toEqual([
    [20, 'length'],
    [20, 'length'],
  ]);
  expect(await body(fetch(`${url}/stats`))).toMatchObject({
    requests: 2,
    completed: 2,
    open: 0,
    input_tokens: 16,
    output_tokens: 80,
  });
});

test('the plain response, which benchmarks compare, has exactly these bytes', async () => {
  const plain = { messages: scripted('tokens=1') };
  const usage = '"usage":{"prompt_tokens":7,"completion_tokens":1,"total_tokens":8}';
  expect(await (await post(plain)).text()).toBe(
    `{"id":"chatcmpl-fake","object":"chat.completion","created":1700000000,"model":"demo","choices":[{"index":0,"message":{"role":"assistant","content":"Hello","refusal":null},"logprobs":null,"finish_reason":"stop"}],${usage}}`,
  );
  const event = (delta: string, reason = 'null') =>
    `data: {"id":"chatcmpl-fake","object":"chat.completion.chunk","created":1700000000,"model":"demo","choices":[{"index":0,"delta":${delta},"logprobs":null,"finish_reason":${reason}}]}\n\n`;
  expect(await (await post({ ...plain, stream: true })).text()).toBe(
    `${event('{"role":"assistant","content":""}')}${event('{"content":"Hello"}')}${event('{}', '"stop"')}data: [DONE]\n\n`,
  );
});

test('an embedding depends on its text alone, in either encoding', async () => {
  const embed = async (input: string[], encoding_format?: 'float') =>
    (await openai.embeddings.create({ model: 'e', input, dimensions: 8, encoding_format })).data.map((row) =>
      row.embedding.map(Math.fround),
    );
  const [a, b] = await embed(['a', 'b']);
  expect(await embed(['b', 'a'], 'float')).toEqual([b, a]);
  expect(a).not.toEqual(b);
});

test('latency and pace are at least what was asked', async () => {
  const started = performance.now();
  await (await post({ stream: true }, { 'x-fake': 'latency=100 tokens=5 pace=50' })).text();
  expect(performance.now() - started).toBeGreaterThan(290);
});

test('it plays each fault', async () => {
  const limited = await post({ messages: scripted('status=429 retry_after=7 code=slow') });
  expect([limited.headers.get('retry-after'), await refusal(limited)]).toMatchObject([
    '7',
    { status: 429, code: 'slow' },
  ]);
  expect(await (await post({ stream: true, messages: scripted('error=2') })).text()).toMatch(
    /" from".*\n\ndata: \{"error".*\n\n$/,
  );
  for (const stream of [true, false]) {
    await expect((await post({ stream, messages: scripted('cut=2') })).text()).rejects.toThrow('terminated');
    await expect(
      (await post({ stream, messages: scripted('stall=2') }, {}, AbortSignal.timeout(700))).text(),
    ).rejects.toThrow(/abort/);
  }
  expect(fake.stats).toMatchObject({ requests: 6, faulted: 6, output_tokens: 0 });
});

test.each([
  [{ messages: [] }, {}, 400],
  [{ stream_options: {} }, {}, 400],
  [{ messages: scripted('tokenz=1') }, {}, 400],
  [{ messages: scripted('status=200') }, {}, 400],
  [{}, { authorization: 'Bearer no' }, 401],
])('it refuses %j %j', async (fields, headers, status) => {
  expect((await refusal(post(fields, headers))).status).toBe(status);
  expect(fake.stats.refused).toBe(1);
});

test('it runs alone', async () => {
  const command = [process.execPath, join(ROOT, 'dist/apps/fake-provider/src/main.js')];
  const alone = await Gateway.start({ command, args: ['--port', '0', '--script', 'tokens=2'] });
  expect((await body(alone.chat('demo'))).choices[0].message.content).toBe('Hello from');
});

test('a mixed run through the gateway reconciles with its counts', async () => {
  const gateway = await Gateway.start({
    env: {
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: 'sk-fake',
      SLUICE_MAX_ATTEMPTS: '1',
      SLUICE_BREAKER_FAILURES: '0',
    },
  });
  const scripts = ['tokens=5', 'tokens=50 pace=1', 'status=500', 'cut=3', 'error=3', 'error=0', 'latency=60000'];
  const leave = new AbortController();
  const pending = Array.from({ length: 210 }, async (_, i) => {
    const signal = i % 7 === 6 ? leave.signal : undefined;
    return (
      await gateway.chat('openai/x', { stream: i % 2 === 0, messages: scripted(scripts[i % 7]!) }, { signal })
    ).text();
  }).map((request) => request.catch(() => undefined));
  await eventually(() => expect(fake.stats).toMatchObject({ requests: 210, open: 30 }));
  leave.abort();
  await Promise.all(pending);
  await gateway.expectIdle();

  await eventually(() => expect(gateway.logs()).toHaveLength(210));
  const ended = (outcome: string) => gateway.logs().filter((line) => line.outcome === outcome);
  const sum = (field: string) => ended('ok').reduce((total, line) => total + line[field], 0);
  expect([ended('ok').length, ended('error').length, ended('cancelled').length]).toEqual([60, 120, 30]);
  await eventually(() =>
    expect(fake.stats).toMatchObject({
      completed: 60,
      faulted: 120,
      abandoned: 30,
      input_tokens: sum('input_tokens'),
      output_tokens: sum('output_tokens'),
    }),
  );
});
