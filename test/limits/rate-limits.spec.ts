import { ROUTES, plainRequest } from '../support/clients';
import { Gateway, body, refusal } from '../support/gateway';
import { Upstream, answer, hang, status } from '../support/upstream';
import { eventually, gate } from '../support/wait';
import { ROLE, say, sse } from '../support/wire';

const KEYS = {
  burst: { rpm: 5 },
  daily: { rpd: 1, rpm: 100 },
  tokens: { tpm: 1000 },
  uncapped: { tpm: 1000 },
  choices: { tpm: 1000 },
  failing: { tpm: 1000, rpm: 3 },
  slots: { max_concurrent: 2 },
  leaver: { max_concurrent: 1 },
  t1: { team: 'team', rpm: 2 },
  t2: { team: 'team' },
  wrong: { rpm: 1, models: ['m*'] },
};
const as = (name: keyof typeof KEYS, signal?: AbortSignal) => ({
  signal,
  headers: { authorization: `Bearer sk-${name}-0123456789abcdef` },
});

let upstream: Upstream;
let gateway: Gateway;

beforeAll(async () => {
  upstream = await Upstream.start();
  const keys = Object.entries(KEYS).map(([name, limits]) => [name, { key: `sk-${name}-0123456789abcdef`, ...limits }]);
  gateway = await Gateway.start({
    config: { ...upstream.config, teams: { team: { rpm: 3 } }, keys: Object.fromEntries(keys) },
    env: { SLUICE_MAX_ATTEMPTS: '1' },
  });
});

const statuses = async (replies: Promise<Response>[]) =>
  (await Promise.all(replies)).map((reply) => reply.status).sort();
const times = <T>(count: number, make: () => T) => Array.from({ length: count }, make);

test('a burst gets exactly the limit, and is told what is left and how long to wait', async () => {
  const lane = upstream.lane();
  const replies = await Promise.all(times(20, () => gateway.chat(lane.model, {}, as('burst'))));
  const left = replies.filter(({ ok }) => ok).map(({ headers }) => headers.get('x-ratelimit-remaining-requests'));
  expect([left.sort().join(''), lane.calls.length]).toEqual(['01234', 5]);
  const refused = replies.find(({ ok }) => !ok)!;
  expect(Object.fromEntries(refused.headers)).toMatchObject({
    'retry-after': expect.stringMatching(/^(?:[45]\d|60)$/),
    'x-ratelimit-limit-requests': '5',
    'x-ratelimit-remaining-requests': '0',
    'x-ratelimit-reset-requests': expect.stringMatching(/^\d\ds$/),
  });
  expect(await refusal(refused)).toMatchObject({
    status: 429,
    code: 'rate_limit_exceeded',
    message: expect.stringContaining('the key "burst" has a limit of 5 requests a minute'),
  });
  expect(await body(gateway.send(ROUTES.messages, plainRequest('messages', 'm'), as('burst')))).toMatchObject({
    type: 'error',
    error: { type: 'rate_limit_error' },
  });
});

test('a wait of hours tells the SDKs not to sleep it out', async () => {
  expect((await gateway.chat('m', {}, as('daily'))).headers.get('x-ratelimit-limit-requests')).toBe('1');
  const { headers } = await gateway.chat('m', {}, as('daily'));
  expect([Number(headers.get('retry-after')) > 86_000, headers.get('x-should-retry')]).toEqual([true, 'false']);
});

test("a key is held to its own limit and its team's, and a refusal uses neither", async () => {
  expect(await statuses(times(5, () => gateway.chat('m', {}, as('t1'))))).toEqual([200, 200, 429, 429, 429]);
  expect((await gateway.chat('m', {}, as('t2'))).status).toBe(200);
  expect((await refusal(gateway.chat('m', {}, as('t2')))).message).toContain('the team "team"');
});

test('a request that is wrong in itself uses none of the limit', async () => {
  expect(await statuses([gateway.chat('other', {}, as('wrong')), gateway.send(ROUTES.chat, '{', as('wrong'))])).toEqual(
    [400, 403],
  );
  expect((await gateway.chat('m1x', {}, as('wrong'))).status).toBe(200);
});

describe('tokens', () => {
  test('a cap is reserved while the request is open, and settles to what was used', async () => {
    const { open, opened } = gate();
    const lane = upstream.lane((response, call) => opened.then(() => answer(response, call)));
    const pending = times(2, () => gateway.chat(lane.model, { max_tokens: 400 }, as('tokens')));
    await eventually(() => expect(lane.calls).toHaveLength(2));
    expect(await refusal(gateway.chat(lane.model, { max_tokens: 400 }, as('tokens')))).toMatchObject({
      status: 429,
      message: expect.stringMatching(/tokens a minute.*needs 4\d\d/),
    });
    open();
    expect(await statuses(pending)).toEqual([200, 200]);
    // Two answers of 15 tokens, and this request's 18 and 2.
    expect((await gateway.chat('m', { max_tokens: 2 }, as('tokens'))).headers.get('x-ratelimit-remaining-tokens')).toBe(
      '949',
    );
  });

  test('the cap counts for each choice', async () => {
    const left = (await gateway.chat('m', { max_tokens: 100, n: 3 }, as('choices'))).headers.get(
      'x-ratelimit-remaining-tokens',
    );
    expect(Math.floor(Number(left) / 100)).toBe(6);
  });

  test('no cap, or one that could never fit, still leaves room for others', async () => {
    expect(
      await statuses(
        [{}, {}, { max_tokens: 64_000 }, { max_tokens: 1e300 }].map((fields) =>
          gateway.chat('m', fields, as('uncapped')),
        ),
      ),
    ).toEqual([200, 200, 200, 200]);
  });

  test('a prompt that could never fit is told so, and not to retry', async () => {
    const reply = await gateway.chat('m', { messages: [{ role: 'user', content: 'x'.repeat(8000) }] }, as('uncapped'));
    expect([reply.headers.get('x-should-retry'), reply.headers.get('retry-after')]).toEqual(['false', null]);
    expect(await refusal(reply)).toMatchObject({ status: 429, code: 'request_exceeds_limit' });
  });

  test('a failure gives its tokens back, and still counts as a request', async () => {
    const { model } = upstream.lane(status(500));
    const seen = [];
    for (let i = 0; i < 4; i++) seen.push((await gateway.chat(model, { max_tokens: 900 }, as('failing'))).status);
    expect(seen).toEqual([502, 502, 502, 429]);
  });
});

describe('concurrency', () => {
  test('a stream holds its slot to its end, and the next request may follow at once', async () => {
    const { open, opened } = gate();
    const lane = upstream.lane(
      (response) => (sse(response).write(ROLE + say('Hi')), opened.then(() => response.destroy())),
    );
    const streams = await Promise.all(times(2, () => gateway.chat(lane.model, { stream: true }, as('slots'))));
    expect(await refusal(gateway.chat('m', {}, as('slots')))).toMatchObject({
      status: 429,
      code: 'concurrency_limit_exceeded',
    });
    open();
    await Promise.all(streams.map((reply) => reply.text()));
    for (let i = 0; i < 20; i++)
      expect(await statuses(times(2, () => gateway.chat('m', {}, as('slots'))))).toEqual([200, 200]);
  });

  test('a client that leaves gives its slot back', async () => {
    const lane = upstream.lane(hang);
    const controller = new AbortController();
    const left = gateway.chat(lane.model, {}, as('leaver', controller.signal)).catch(() => 'left');
    await eventually(() => expect(lane.calls).toHaveLength(1));
    controller.abort();
    await Promise.all([left, gateway.record(lane.model)]);
    expect((await gateway.chat('m', {}, as('leaver'))).status).toBe(200);
  });
});
