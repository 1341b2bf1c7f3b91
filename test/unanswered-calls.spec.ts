import { Gateway, HELLO } from './support/gateway';
import { Upstream, hang, inTurn, answer, status, type Reply } from './support/upstream';
import { eventually } from './support/wait';
import { DONE, FINISH, ROLE, completion, event, failure, json, say, sse } from './support/wire';

let upstream: Upstream;
let gateway: Gateway;
const PRICE = { input: 1000, output: 2000 };
/** The whole body is then 1,000 tokens by estimate, give or take its model's name. */
const PROMPT = { messages: [{ role: 'user', content: 'x'.repeat(3950) }] };

beforeAll(async () => {
  upstream = await Upstream.start();
  const to = (provider: string, price: object = PRICE) => ({
    targets: [{ provider, model: '*', price }],
    max_attempts: 1,
  });
  gateway = await Gateway.start({
    config: {
      providers: {
        a: upstream.provider('a'),
        claude: upstream.provider('claude', { type: 'anthropic' }),
        responses: upstream.provider('responses', { type: 'openai', api: 'responses' }),
        unused: upstream.provider('unused'),
        nobody: { type: 'openai-compatible', base_url: 'http://127.0.0.1:1/v1' },
      },
      models: {
        '*': to('a'),
        'hasty/*': { ...to('a'), answer_timeout: '200ms', first_token_timeout: '200ms' },
        'twice/*': { ...to('a'), max_attempts: 2 },
        'claude/*': to('claude'),
        'responses/*': to('responses'),
        'unused/*': to('unused'),
        'nobody/*': to('nobody'),
        'images/*': to('a', { image: 0.04 }),
      },
    },
    env: { SLUICE_MAX_RESPONSE_SIZE: '64KiB', SLUICE_BREAKER_FAILURES: '0' },
  });
});
afterEach(() => gateway.expectIdle());

const cut =
  (bytes: number): Reply =>
  (out) =>
    out.writeHead(200, { 'content-length': 2 * bytes }).write('x'.repeat(bytes), () => out.destroy());

describe('a call that the provider may have billed is estimated', () => {
  test.each<[string, string, object, Reply, number]>([
    ['our timeout', 'hasty/', {}, hang, 0],
    ['our timeout before the first token', 'hasty/', { stream: true }, (out) => sse(out).write(ROLE), 0],
    ['a connection lost before any response', 'unused/', {}, (out) => out.destroy(), 0],
    ['a cut 200', '', {}, cut(4000), 1000],
    ['a cut 200 in translation', 'claude/', {}, cut(4000), 1000],
    ['a stream that ends before any content', '', { stream: true }, (out) => sse(out).end(ROLE), 0],
    ['an oversized 200, within its cap', '', { max_tokens: 700 }, (out) => json(out, completion('x'.repeat(1e6))), 700],
  ])('%s', async (_name, prefix, fields, reply, output_tokens) => {
    const response = await gateway.chat(prefix + upstream.lane(reply).model, { ...PROMPT, ...fields });
    expect(response.status).toBeGreaterThanOrEqual(502);
    const record = await gateway.record(response);
    expect(record).toMatchObject({ usage_estimated: true, output_tokens });
    expect(record.input_tokens).toBeCloseTo(1005, -1.5);
    expect(record.cost_usd).toBeCloseTo(record.input_tokens * 0.001 + output_tokens * 0.002, 9);
  });

  test('and is added to the attempt that then succeeds', async () => {
    const response = await gateway.chat(`twice/${upstream.lane(inTurn(cut(400), answer)).model}`);
    expect(await gateway.record(response)).toMatchObject({
      outcome: 'ok',
      attempts: [
        { usage_estimated: true, output_tokens: 100 },
        { usage_estimated: false, output_tokens: 5 },
      ],
    });
  });

  test.each<[string, string, object, object]>([
    ['images', '/v1/images/generations', { prompt: 'a cat', n: 1e6 }, { units: { images: 10 }, cost_usd: 0.4 }],
    ['', '/v1/completions', { prompt: 'a', n: 1e6, max_tokens: 1e9 }, { output_tokens: 0 }],
    ['', '/v1/chat/completions', { messages: [{ role: 'user', content: 'x'.repeat(6e6) }] }, { input_tokens: 2 ** 20 }],
  ])('but no higher than a provider would go (%s %s)', async (prefix, path, fields, expected) => {
    const lane = upstream.lane(hang);
    const [model, leave] = [prefix ? `${prefix}/${lane.model}` : lane.model, new AbortController()];
    gateway.send(path, { model, ...fields }, { signal: leave.signal }).catch(() => undefined);
    await eventually(() => expect(lane.calls).toHaveLength(1));
    leave.abort();
    expect(await gateway.record(model)).toMatchObject({ outcome: 'cancelled', ...expected });
  });
});

test.each<[string, string, object, Reply]>([
  ['an error status', '', {}, status(500)],
  ['an error inside a 200', '', {}, status(200)],
  ['an error event before any content', '', { stream: true }, (out) => sse(out).end(event(failure('Overloaded.')))],
  ['a provider that cannot be reached', 'nobody/', {}, hang],
])('%s costs nothing', async (_name, prefix, fields, reply) => {
  const record = await gateway.record(await gateway.chat(prefix + upstream.lane(reply).model, fields));
  expect([record.outcome, record.cost_usd]).toEqual(['error', undefined]);
});

test('a pooled connection that turns out to be closed costs nothing', async () => {
  await (await gateway.chat('m')).text();
  const reply = await gateway.chat(`twice/${upstream.lane(inTurn((out) => out.destroy(), answer)).model}`);
  expect(await gateway.record(reply)).toMatchObject({ cost_usd: 0.02, usage_estimated: false, attempts: [{}, {}] });
});

describe('a client that stops reading before the usage is billed from it all the same', () => {
  const named = (type: string, fields: object = {}) => `event: ${type}\n${event({ type, ...fields })}`;
  const usage = { input_tokens: 20, output_tokens: 4000 };
  const response = { id: 'resp_1', status: 'completed', output: [], usage };
  const STREAMS = {
    '': [say('the end') + FINISH, event({ choices: [], usage: { prompt_tokens: 20, completion_tokens: 4000 } }) + DONE],
    'claude/': [
      named('message_start', { message: { id: 'msg_1', usage: { input_tokens: 20, output_tokens: 1 } } }) +
        named('content_block_start', { index: 0, content_block: { type: 'text', text: '' } }) +
        named('content_block_delta', { index: 0, delta: { type: 'text_delta', text: 'the end' } }) +
        named('content_block_stop', { index: 0 }),
      named('message_delta', { delta: { stop_reason: 'end_turn' }, usage }) + named('message_stop'),
    ],
    'responses/': [
      named('response.created', { response: { id: 'resp_1' } }) +
        named('response.output_item.added', { output_index: 0, item: { type: 'message', id: 'msg_1' } }) +
        named('response.output_text.delta', { output_index: 0, item_id: 'msg_1', content_index: 0, delta: 'the end' }),
      named('response.completed', { response }),
    ],
  };
  const CLIENTS = {
    '/v1/chat/completions': { messages: HELLO },
    '/v1/messages': { messages: HELLO, max_tokens: 5000 },
    '/v1/responses': { input: 'Hello' },
  };
  const pairs = Object.entries(CLIENTS).flatMap((client) =>
    Object.entries(STREAMS).map((from) => [...client, ...from]),
  );

  test.each(pairs as [string, object, string, string[]][])(
    '%s %j from "%s"',
    async (path, fields, prefix, [first, last]) => {
      let finish!: () => void;
      const lane = upstream.lane((out) => (sse(out).write(first!), (finish = () => out.end(last))));
      const reply = await gateway.send(path, { model: prefix + lane.model, stream: true, ...fields });
      let text = '';
      for await (const bytes of reply.body!) if ((text += Buffer.from(bytes).toString()).includes('the end')) break;
      // The gateway has seen the client leave by the time that it has answered a later request.
      await gateway.send('/health/live');
      finish();
      expect(await gateway.record(reply)).toMatchObject({
        output_tokens: 4000,
        usage_estimated: false,
        cost_usd: 8.02,
      });
    },
  );
});
