import { toFile } from 'openai';
import { Deployment, EMBEDDED, bearer } from '../support/deployment';
import { startFake, tenant, type Fake } from '../support/fake-deployment';
import { HELLO, refusal } from '../support/gateway';
import { Upstream, answer, hang } from '../support/upstream';
import { eventually, gate } from '../support/wait';
import { completion, json } from '../support/wire';

let upstream: Upstream;
let fake: Fake;
let d: Deployment;
/** A dollar buys 1,000 output tokens, so a longest response of 16,000 costs $16. */
const PRICE = { input: 0, output: 1000 };
const rules = { max_output_tokens: 16_000 };

beforeAll(async () => {
  [upstream, fake] = await Promise.all([Upstream.start(), startFake()]);
  const to = (provider: string, more: object = { rules }) => ({
    targets: [{ provider, model: '*', price: PRICE, ...more }],
  });
  const at = (type: string, more: object = {}) => ({ type, base_url: fake.origin, api_key: 'sk-fake', ...more });
  d = await Deployment.start(EMBEDDED, {
    config: {
      providers: {
        a: upstream.provider('a'),
        openai: fake.config,
        anthropic: at('anthropic'),
        gemini: at('gemini'),
        bedrock: at('bedrock', { region: 'us-east-1' }),
      },
      models: {
        '*': to('a'),
        'unknown/*': to('a', {}),
        'cached/*': { ...to('a'), cache: true },
        'default/*': to('a', { rules, defaults: { chat: { max_tokens: 50 } } }),
        'thinker/*': to('a', { rules, price: { ...PRICE, reasoning: 2000 } }),
        'premium/*': to('a', {
          rules,
          price: { ...PRICE, tiers: { priority: { factor: 2 } } },
          defaults: { chat: { service_tier: 'priority' } },
        }),
        'long/*': to('a', {
          price: { ...PRICE, long_context: { above: 100, ...PRICE }, tiers: { priority: { input: 0, output: 2000 } } },
        }),
        'extra/*': to('a', { rules, extra_body: { max_completion_tokens: 70 } }),
        'candidates/*': to('gemini', { rules, extra_body: { generationConfig: { candidateCount: 2 } } }),
        'tiered/*': to('a', { rules, price: { ...PRICE, tiers: { priority: { factor: 2 } } } }),
        ...Object.fromEntries(['openai', 'anthropic', 'gemini', 'bedrock'].map((name) => [`${name}/*`, to(name)])),
      },
    },
    env: { SLUICE_QUEUE_TIMEOUT: '1500ms' },
  });
});
afterEach(() => d.first.expectIdle());

const budgeted = async (usd: number) => (await d.key({ budget: { usd, period: 'total' } })).key as string;

test.each<[string, number, string, object, number | undefined]>([
  ['nothing, if the longest response fits a tenth of what is left', 160, '', {}, undefined],
  ['a tenth of what is left', 100, '', {}, 10_000],
  ['that tenth, divided among its choices', 100, '', { n: 2 }, 5000],
  ['the usual length, if a tenth is less', 20, '', {}, 4096],
  ['all that is left, if that is less again', 1, '', {}, 1000],
  ["the usual length, if the model's limit is not known", 1000, 'unknown/', {}, 4096],
  ['what fits at the rate for reasoning', 100, 'thinker/', {}, 5000],
  ['what fits in the tier that it asks for', 100, 'tiered/', { service_tier: 'priority' }, 5000],
  ['a cap in place of null', 100, '', { max_completion_tokens: null }, 10_000],
  ['what fits in the tier that its target asks for', 100, 'premium/', {}, 5000],
  ['a cap in place of two that disagree', 100, '', { max_tokens: -1, max_completion_tokens: 1 }, 10_000],
  ["no more than the cap in its target's extra_body", 100, 'extra/', {}, 70],
  ['a cap in place of -1', 100, '', { max_tokens: -1 }, 10_000],
])('a request with no cap is sent %s', async (_name, usd, prefix, fields, cap) => {
  const lane = upstream.lane();
  const reply = await d.first.chat(prefix + lane.model, fields, bearer(await budgeted(usd)));
  const { max_tokens, max_completion_tokens } = lane.calls[0]!.body;
  expect([max_tokens, max_completion_tokens]).toEqual([cap, undefined]);
  expect(reply.headers.get('x-sluice-token-cap')).toBe(cap?.toString() ?? null);
  expect((await d.row(reply)).token_cap).toBe(cap ?? null);
});

test.each<[string, object, unknown]>([
  ['', { max_tokens: 70 }, 70],
  ['', { max_tokens: '70' }, '70'],
  ['default/', {}, 50],
])("the client's or the operator's own cap is left alone (%s %j)", async (prefix, fields, cap) => {
  const lane = upstream.lane();
  const reply = await d.first.chat(prefix + lane.model, fields, bearer(await budgeted(1)));
  expect([lane.calls[0]!.body.max_tokens, reply.headers.get('x-sluice-token-cap')]).toEqual([cap, null]);
});

test.each([
  ['/v1/chat/completions', 'openai/gpt-4o', /"max_completion_tokens":10000/],
  ['/v1/chat/completions', 'anthropic/claude-sonnet-4-5', /"max_tokens":10000/],
  ['/v1/chat/completions', 'gemini/gemini-2.5-flash', /"maxOutputTokens":10000/],
  ['/v1/responses', 'openai/gpt-4o', /"max_output_tokens":10000/],
  ['/v1/responses', 'bedrock/amazon.nova-pro-v1:0', /"maxTokens":10000/],
  ['/v1/messages', 'openai/gpt-4o', /"max_completion_tokens":10000/],
  ['/v1/completions', 'openai/gpt-3.5-turbo-instruct', /"max_tokens":10000/],
])('the cap for %s reaches %s in its own field', async (path, model, sent) => {
  const fields = { '/v1/responses': { input: 'Hi' }, '/v1/completions': { prompt: 'Hi', max_tokens: null } }[path];
  const body = { model, ...(fields ?? { messages: HELLO }), stream: true };
  const reply = await d.first.send(path, body, bearer(await budgeted(100)));
  await reply.text();
  expect([reply.status, reply.headers.get('x-sluice-token-cap')]).toEqual([200, '10000']);
  expect(fake.seen.at(-1)!.body).toMatch(sent);
});

test('the cap follows what has just been spent, and a response too short to use is refused', async () => {
  const key = await budgeted(0.262);
  const capOf = async () => (await d.first.chat('m', {}, bearer(key))).headers.get('x-sluice-token-cap');
  expect([await capOf(), await capOf(), await d.outcome(key)]).toEqual(['262', '257', '429 insufficient_quota']);
});

test("the cap allows for the candidates that a target's extra_body asks for", async () => {
  const reply = await d.first.chat('candidates/gemini-2.5-flash', {}, bearer(await budgeted(100)));
  expect(reply.headers.get('x-sluice-token-cap')).toBe('5000');
});

test('a cap of zero from a Messages client is no cap at a target of another dialect', async () => {
  const lane = upstream.lane();
  await d.first.send('/v1/messages', { model: lane.model, messages: HELLO, max_tokens: 0 }, bearer(await budgeted(1)));
  expect(lane.calls[0]!.body.max_tokens).toBe(1000);
});

test('a tier that has no rate for a long prompt is reserved for at its own rates', async () => {
  const fields = { service_tier: 'priority', max_tokens: 1000, pad: 'x'.repeat(1000) };
  const { message } = await refusal(d.first.chat('long/m', fields, bearer(await budgeted(1.5))));
  expect(message).toContain('could cost $2,');
});

test.each([
  [9999, 1],
  [10_000, 2],
])('a response of %d tokens under a cap of 10,000 takes %d calls when it is asked for twice', async (tokens, calls) => {
  const usage = { prompt_tokens: 10, completion_tokens: tokens };
  const [lane, key] = [upstream.lane((out) => json(out, { ...completion('x'), usage })), await budgeted(100)];
  for (let i = 0; i < 2; i++) await d.outcome(key, `cached/${lane.model}`);
  expect(lane.calls).toHaveLength(calls);
});

test('a batch with no caps holds the longest response for each line', async () => {
  const { openai } = await tenant(d, { budget: { usd: 31, period: 'total' } });
  const line = (custom_id: string) =>
    JSON.stringify({
      custom_id,
      method: 'POST',
      url: '/v1/chat/completions',
      body: { model: 'openai/gpt-4o', messages: HELLO },
    });
  const file = await toFile(Buffer.from(`${line('1')}\n${line('2')}`), 'in.jsonl');
  const { id } = await openai.files.create({ file, purpose: 'batch' });
  const batch = openai.batches.create({
    input_file_id: id,
    endpoint: '/v1/chat/completions',
    completion_window: '24h',
  });
  await expect(batch).rejects.toThrow('could cost $32');
});

describe('a request that only reservations hold up', () => {
  test('waits for them, and is then served', async () => {
    const { open, opened } = gate();
    const [lane, key] = [upstream.lane((out, call) => opened.then(() => answer(out, call))), await budgeted(5)];
    const outcomes = [0, 1, 2].map(() => d.outcome(key, lane.model));
    await eventually(async () =>
      expect([await d.first.metric('sluice_requests_in_flight'), lane.calls.length]).toEqual([3, 1]),
    );
    open();
    expect(await Promise.all(outcomes)).toEqual(['ok', 'ok', 'ok']);
  });

  test('is not held up by a larger one that came before it', async () => {
    const [brief, key, leave] = [gate(), await budgeted(10), new AbortController()];
    const [long, short] = [
      upstream.lane(hang),
      upstream.lane((out, call) => brief.opened.then(() => answer(out, call))),
    ];
    const send = async (model: string, max_tokens: number, open: number) => {
      const reply = d.first
        .chat(model, { max_tokens }, { ...bearer(key), signal: leave.signal })
        .catch(() => undefined);
      await eventually(async () => expect(await d.first.metric('sluice_requests_in_flight')).toBe(open));
      return { reply };
    };
    await send(long.model, 5000, 1);
    await send(short.model, 5000, 2);
    await send('m', 6000, 3);
    const small = await send('m', 1000, 4);
    brief.open();
    expect((await small.reply)?.status).toBe(200);
    await eventually(async () => expect(await d.first.metric('sluice_requests_in_flight')).toBe(2));
    leave.abort();
  });

  test('gets a 429 after the queue timeout, and one that leaves meanwhile reserves nothing', async () => {
    const [lane, key, leave] = [upstream.lane(hang), await budgeted(5), new AbortController()];
    const send = () => d.first.chat(lane.model, {}, { ...bearer(key), signal: leave.signal }).catch(() => undefined);
    void send();
    await eventually(() => expect(lane.calls).toHaveLength(1));
    expect(await refusal(d.first.chat(lane.model, {}, bearer(key)))).toMatchObject({
      status: 429,
      code: 'budget_reserved',
    });
    void send();
    await eventually(async () => expect(await d.first.metric('sluice_requests_in_flight')).toBe(2));
    leave.abort();
    await d.first.expectIdle();
    expect(await d.outcome(key)).toBe('ok');
  });
});
