import { Gateway, body, refusal } from '../support/gateway';
import { RawClient, chatRequest } from '../support/raw-client';
import { Upstream, answer, hang, inTurn, status, type Reply } from '../support/upstream';
import { eventually, gate, sleep } from '../support/wait';
import { END, ROLE, chunk, completion, failure, say, sse } from '../support/wire';

let upstream: Upstream;
let gateway: Gateway;

const targets = (providers: string, more: object[] = []) =>
  [...providers].map((provider, i) => ({ provider, model: '*', ...more[i] }));

beforeAll(async () => {
  upstream = await Upstream.start();
  const providers = Object.fromEntries([...'abcde'].map((name) => [name, upstream.provider(name)]));
  const models = {
    ...Object.fromEntries([...'abcde'].map((name) => [`${name}/*`, { targets: targets(name) }])),
    fixed: { targets: [{ provider: 'e', model: 'real-name' }], aliases: ['nickname'] },
    'a/special-*': { targets: [{ provider: 'b', model: 'x-*-y' }], aliases: ['other-*'] },
    'a/special-exact': { targets: [{ provider: 'c' }] },
    'four/*': { targets: targets('abcd'), fallbacks: ['e/*'] },
    'pair/*': { targets: targets('ab') },
    'spare/*': { targets: targets('a'), fallbacks: ['b/*'] },
    'ring1/*': { targets: targets('a'), fallbacks: ['ring2/*', 'c/*'] },
    'ring2/*': { targets: targets('b'), fallbacks: ['ring1/*', 'd/*'] },
    'special/*': {
      targets: targets('ae'),
      fallbacks: ['b/*'],
      context_overflow_fallbacks: ['c/*'],
      content_filter_fallbacks: ['d/*'],
    },
    'eager/*': { targets: targets('a'), fallbacks: ['b/*'], first_token_timeout: '400ms' },
    'hasty/*': { targets: targets('a'), fallbacks: ['b/*'], answer_timeout: '400ms' },
    'once/*': { targets: targets('a'), max_attempts: 1 },
    'weighted/*': { targets: targets('abc', [{ weight: 3 }, { weight: 1 }, { weight: 0 }]) },
    'busy/*': { targets: targets('ab'), strategy: 'least-busy' },
    'quick/*': { targets: targets('ab'), strategy: 'lowest-latency' },
  };
  gateway = await Gateway.start({
    config: { providers, models },
    env: { SLUICE_BREAKER_FAILURES: '3', SLUICE_BREAKER_COOLDOWN: '1500ms' },
  });
});
afterEach(() => gateway.expectIdle());

const who = async (model: string) => (await body(gateway.chat(model))).choices?.[0].message.content;
const share = (order: string, provider: string) => order.split(provider).length - 1;
const limited = (headers: object) => status(429, failure('Slow down', 'rate_limit_exceeded'), headers);

describe('names', () => {
  test.each([
    ['fixed', 'e', 'real-name'],
    ['nickname', 'e', 'real-name'],
    ['a/org/model:v1', 'a', 'org/model:v1'],
    ['a/special-one', 'b', 'x-one-y'],
    ['other-$&', 'b', 'x-$&-y'],
    ['a/special-exact', 'c', 'a/special-exact'],
  ])('%s goes to %s as %s', async (name, provider, model) => {
    const { headers } = await gateway.chat(name);
    expect([headers.get('x-sluice-provider'), headers.get('x-sluice-model')]).toEqual([provider, model]);
  });

  test.each(['Fixed', 'a/', '__proto__', 'constructor'])('%s is unknown', async (name) => {
    expect(await refusal(gateway.chat(name))).toMatchObject({
      status: 404,
      code: 'model_not_found',
      message: expect.stringContaining(name),
    });
  });
});

describe('attempts', () => {
  test.each([
    ['a/', 'aaa'],
    ['once/', 'a'],
    ['pair/', /^ab[ab]$/],
    ['spare/', /^ab[ab]$/],
    ['four/', 'abce'],
    ['ring1/', 'abcd'],
  ])('when everything fails, %s* tries %s', async (prefix, expected) => {
    const { model, order, calls } = upstream.lane(status(500));
    const reply = await gateway.chat(prefix + model);
    expect(order()).toMatch(typeof expected === 'string' ? new RegExp(`^${expected}$`) : expected);
    expect(reply.headers.get('x-sluice-attempts')).toBe(`${calls.length}`);
    expect(reply.headers.get('x-should-retry')).toBe(calls.length > 1 ? 'false' : null);
    expect(await refusal(reply)).toMatchObject({ status: 502, message: expect.stringContaining('It broke.') });
  });

  test('a retry waits, and sends the same bytes', async () => {
    const { model, calls } = upstream.lane(inTurn(status(503), (response) => response.destroy(), answer));
    const record = await gateway.record(await gateway.chat(`a/${model}`));
    expect(record.attempts.map((attempt: any) => attempt.outcome)).toEqual(['provider', 'provider', 'ok']);
    expect(record.duration_ms).toBeGreaterThan(125 + 250);
    expect(new Set(calls.map(({ raw }) => raw.toString())).size).toBe(1);
  });

  test('a bad key is not tried twice, and does not hide a failure that may pass', async () => {
    const { model, order } = upstream.lane({ a: limited({}), b: status(401) });
    expect((await gateway.chat(`spare/${model}`)).status).toBe(429);
    expect(order()).toBe('aba');
  });

  test('a client that leaves during the wait causes no further attempt', async () => {
    const { model, calls } = upstream.lane(limited({ 'retry-after': '1' }));
    const client = new RawClient(gateway.port, chatRequest(`a/${model}`));
    await eventually(() => expect(calls).toHaveLength(1));
    await sleep(100);
    client.socket.destroy();
    expect(await gateway.record(`a/${model}`)).toMatchObject({ outcome: 'cancelled' });
    await sleep(1300);
    expect(calls).toHaveLength(1);
  });
});

describe('Retry-After', () => {
  test('a short one is waited out', async () => {
    const { model } = upstream.lane(inTurn(limited({ 'retry-after': '1', 'retry-after-ms': '0' }), answer));
    const record = await gateway.record(await gateway.chat(`a/${model}`));
    expect(record.status).toBe(200);
    expect(record.duration_ms).toBeGreaterThan(1000);
  });

  test.each([() => '40', () => new Date(Date.now() + 40_000).toUTCString()])(
    'a long one is relayed, and rests that model only',
    async (value) => {
      const { model, calls } = upstream.lane(limited({ 'retry-after': value() }));
      for (let i = 0; i < 2; i++) {
        const reply = await gateway.chat(`a/${model}`);
        expect(reply.status).toBe(429);
        expect(Number(reply.headers.get('retry-after'))).toBeGreaterThan(30);
      }
      expect(calls).toHaveLength(1);
      expect(await who(`a/${upstream.lane().model}`)).toBe('a');
    },
  );

  test('is not waited out while another target is free', async () => {
    const { model, order } = upstream.lane({ a: limited({ 'retry-after': '4' }) });
    expect([await who(`spare/${model}`), await who(`spare/${model}`)]).toEqual(['b', 'b']);
    expect(order()).toBe('abb');
  });
});

describe('special fallbacks', () => {
  const overflow = failure("This model's maximum context length is 8192 tokens.", null, 'invalid_request_error');
  const filtered = failure('Filtered.', 'content_filter');

  test.each<[string, Reply, string]>([
    ['a context overflow', status(400, overflow), 'ac'],
    ['a filtered prompt', status(400, filtered), 'ad'],
    ['a withheld answer', status(200, completion(null, 'content_filter')), 'ad'],
    ['an answer that was filtered part-way', status(200, completion('some', 'content_filter')), 'a'],
    ['an ordinary failure', status(500), 'ae'],
  ])('%s takes its own list', async (_, a, expected) => {
    const { model, order } = upstream.lane({ a });
    expect((await gateway.chat(`special/${model}`)).status).toBe(200);
    expect(order()).toBe(expected);
  });

  test('a withheld stream falls back', async () => {
    const { model } = upstream.lane({ a: (response) => sse(response).end(ROLE + chunk({}, 'content_filter')) });
    expect(await gateway.stream(`special/${model}`)).toMatchObject({ text: 'd', error: undefined });
  });

  test('both attempts are billed, and the last withheld response is relayed', async () => {
    const reply = await gateway.chat(`special/${upstream.lane(status(200, completion(null, 'content_filter'))).model}`);
    expect((await body(reply)).choices[0].finish_reason).toBe('content_filter');
    expect(await gateway.record(reply)).toMatchObject({ input_tokens: 20, output_tokens: 10 });
  });

  test.each([overflow, filtered])('with no list, or none left, the error is relayed', async (error) => {
    const { model, order } = upstream.lane(status(400, error));
    expect(await refusal(gateway.chat(`spare/${model}`))).toEqual({ status: 400, ...error.error });
    expect(await refusal(gateway.chat(`special/${model}`))).toEqual({ status: 400, ...error.error });
    expect(order()).toMatch(/^aa[cd]$/);
  });
});

describe('the first-token timeout', () => {
  test.each<[string, Reply]>([
    ['no headers', hang],
    ['no content', (response) => sse(response).write(ROLE)],
  ])('leaves a target that sends %s', async (_, a) => {
    const { model, calls } = upstream.lane({ a });
    expect((await gateway.stream(`eager/${model}`)).text).toBe('b');
    await calls[0]!.closed;
    expect((await gateway.record(`eager/${model}`)).attempts[0].error_code).toBe('first_token_timeout');
  });

  test('cuts neither a stream that has begun nor a non-streaming response', async () => {
    const { model, order } = upstream.lane(async (response, call) => {
      if (call.body.stream) sse(response).write(say('slow'));
      await sleep(900);
      return call.body.stream ? response.end(END) : answer(response, call);
    });
    expect(await Promise.all([gateway.stream(`eager/${model}`), who(`eager/${model}`)])).toMatchObject([
      { error: undefined },
      'a',
    ]);
    expect(order()).toBe('aa');
  });
});

test('answer_timeout leaves a target that hangs on a non-streaming response', async () => {
  const record = await gateway.record(await gateway.chat(`hasty/${upstream.lane({ a: hang }).model}`));
  expect(record.attempts).toMatchObject([{ error_code: 'answer_timeout' }, { outcome: 'ok' }]);
});

describe('the breaker', () => {
  test('opens, lets one probe through, closes on its success, and is logged', async () => {
    const probe = gate();
    const slowly: Reply = (response, call) => probe.opened.then(() => answer(response, call));
    const { model, order } = upstream.lane({ a: inTurn(status(500), status(500), status(500), slowly) });
    const ask = () => who(`spare/${model}`);
    for (let i = 0; i < 5; i++) expect(await ask()).toBe('b');
    expect(order()).toBe('abababbb');
    expect(await gateway.metric('sluice_breaker_state', { provider: 'a', target: '*' })).toBe(2);

    const alone = await gateway.chat(`a/${model}`);
    expect(Number(alone.headers.get('retry-after'))).toBeGreaterThan(0);
    expect(await refusal(alone)).toMatchObject({ status: 503, code: 'no_healthy_target' });

    await sleep(1600);
    const probing = ask();
    await eventually(() => expect(share(order(), 'a')).toBe(4));
    expect(await Promise.all([ask(), ask()])).toEqual(['b', 'b']);
    probe.open();
    expect([await probing, await ask()]).toEqual(['a', 'a']);
    await eventually(() => {
      const changes = gateway.logs().filter(({ msg }) => msg.startsWith(`The breaker of "${model}"`));
      expect(changes.map(({ msg }) => msg.split(' ').at(-1))).toEqual(['open.', 'closed.']);
    });
  });

  test("is not opened by one request's retries, or by clients that leave", async () => {
    const { model, calls } = upstream.lane(inTurn(status(500), status(500), status(500), hang, hang, hang, answer));
    await gateway.chat(`a/${model}`);
    for (let i = 4; i <= 6; i++) {
      const client = new RawClient(gateway.port, chatRequest(`a/${model}`));
      await eventually(() => expect(calls).toHaveLength(i));
      client.socket.destroy();
      await calls.at(-1)!.closed;
    }
    expect(await who(`a/${model}`)).toBe('a');
  });

  test('counts streams that break after their first content', async () => {
    const { model } = upstream.lane({ a: (response) => sse(response).end(say('half')) });
    for (let i = 0; i < 3; i++) expect((await gateway.stream(`spare/${model}`)).text).toBe('half');
    expect((await gateway.stream(`spare/${model}`)).text).toBe('b');
  });
});

describe('strategies', () => {
  test('weighted follows the weights, and keeps a weight of zero for last', async () => {
    const { model, order } = upstream.lane();
    for (let i = 0; i < 20; i++) await Promise.all(Array.from({ length: 20 }, () => who(`weighted/${model}`)));
    // Seven standard deviations either side of 300.
    expect(Math.abs(share(order(), 'a') - 300)).toBeLessThan(61);
    expect(share(order(), 'c')).toBe(0);
    expect(await who(`weighted/${upstream.lane({ a: status(500), b: status(500) }).model}`)).toBe('c');
  });

  test('least-busy counts a stream until its end', async () => {
    const { model, order, calls } = upstream.lane(inTurn((response) => sse(response).write(say('open')), answer));
    const client = new RawClient(gateway.port, chatRequest(`busy/${model}`, { stream: true }));
    await client.sees(/open/);
    for (let i = 0; i < 10; i++) await who(`busy/${model}`);
    expect(share(order(), calls[0]!.provider)).toBe(1);
    client.socket.destroy();
  });

  test('lowest-latency tries each, then prefers the faster', async () => {
    const { model, order } = upstream.lane({ a: (response, call) => sleep(400).then(() => answer(response, call)) });
    for (let i = 0; i < 40; i++) await who(`quick/${model}`);
    expect(share(order(), 'a')).toBeGreaterThan(0);
    expect(share(order(), 'a')).toBeLessThan(12);
  });
});
