import { gzipSync } from 'node:zlib';
import { Deployment, EMBEDDED, bearer } from '../support/deployment';
import { HELLO, refusal } from '../support/gateway';
import { RawClient, head } from '../support/raw-client';
import { Upstream, answer, status, type Reply } from '../support/upstream';
import { eventually, gate } from '../support/wait';
import { FINISH, completion, failure, json, say, sse } from '../support/wire';

let upstream: Upstream;
let d: Deployment;
let moderator: Reply;
const MIB = 2 ** 20;
const clients: RawClient[] = [];
const flagged: Reply = (out) => json(out, { results: [{ flagged: true, categories: { violence: true } }] });

beforeAll(async () => {
  upstream = await Upstream.start();
  const { providers, models } = upstream.config;
  const moderation = { type: 'moderation', on_failure: 'allow' };
  const { model } = upstream.lane((out, call) => moderator(out, call));
  d = await Deployment.start(EMBEDDED, {
    config: {
      providers,
      models: { ...models, 'pii/*': { targets: [{ provider: 'a', model: '*' }], guardrails: ['pii'] } },
      guardrails: { safety: { ...moderation, model } },
    },
    env: {
      SLUICE_MAX_IN_FLIGHT: '12',
      SLUICE_MAX_BODY_SIZE: '8MiB',
      SLUICE_MAX_BUFFERED_SIZE: '16MiB',
      SLUICE_MAX_SPOOL_SIZE: '4MiB',
      SLUICE_BREAKER_FAILURES: '0',
    },
  });
});
afterEach(() => {
  for (const { socket } of clients.splice(0)) socket.destroy();
  return d.first.expectIdle();
});

const newKey = async (fields: object = {}) => (await d.key(fields)).key as string;
const metricIs = (name: string, value: number) =>
  eventually(async () => expect(await d.first.metric(name)).toBe(value));
const padded = (bytes: number) => ({ pad: 'x'.repeat(bytes) });

function raw(key: string, headers: Record<string, string | number>, body: string | Buffer = '', target?: string) {
  const client = new RawClient(d.first.port, head({ authorization: `Bearer ${key}`, ...headers }, target));
  client.socket.write(body);
  clients.push(client);
  return client;
}

/** Asks for a response of 12 MiB, and reads none of it. */
async function leaveUnread(key: string) {
  const { model } = upstream.lane((out) => json(out, completion('x'.repeat(12 * MIB))));
  const body = JSON.stringify({ model, messages: HELLO });
  raw(key, { 'content-length': body.length }, body).socket.pause();
  return d.first.record(model);
}

describe("a tenant's share", () => {
  test('of in-flight slots leaves some for others, and covers all the keys of a team', async () => {
    const team = await d.team();
    const [first, second, other] = [await newKey({ team }), await newKey({ team }), await newKey()];
    for (let i = 0; i < 9; i++) raw(first, { 'content-length': 100 });
    await metricIs('sluice_requests_in_flight', 9);
    expect(await refusal(d.first.chat('m', {}, bearer(second)))).toMatchObject({
      status: 503,
      code: 'overloaded',
      message: expect.stringContaining('share'),
    });
    expect(await d.outcome(other)).toBe('ok');
  });

  test('of the buffer is not exceeded by unfinished compressed bodies', async () => {
    const [key, other] = [await newKey(), await newKey()];
    const unfinished = gzipSync(Buffer.alloc(4 * MIB, ' ')).subarray(0, -8);
    const send = () => raw(key, { 'content-encoding': 'gzip', 'content-length': unfinished.length + 8 }, unfinished);
    for (let i = 1; i <= 3; i++) await (send(), metricIs('sluice_buffered_bytes', 4 * i * MIB));
    await send().sees(/503.*share/s);
    expect(await d.outcome(other, 'm', padded(3 * MIB))).toBe('ok');
  });

  test('of the buffer is not exceeded by unread responses', async () => {
    const [key, other] = [await newKey(), await newKey()];
    expect(await leaveUnread(key)).toMatchObject({ status: 200 });
    expect(await leaveUnread(key)).toMatchObject({ status: 503 });
    expect(await d.outcome(key, 'm', padded(7 * MIB))).toBe('503 overloaded');
    expect(await d.outcome(other, 'm', padded(7 * MIB))).toBe('ok');
  });

  test('of the disk for uploads leaves room for others', async () => {
    const [key, other] = [await newKey(), await newKey()];
    const part = '--b\r\nContent-Disposition: form-data; name="file"; filename="f"\r\n\r\n';
    const form = { 'content-type': 'multipart/form-data; boundary=b', 'content-length': 3 * MIB };
    const uploads = [0, 1].map(() => raw(key, form, part + 'x'.repeat(1.75 * MIB), 'POST /v1/files'));
    await eventually(() => expect(uploads.map(({ received }) => received).join()).toMatch(/503.*share/s));
    const whole = `${part}${'x'.repeat(MIB)}\r\n--b--\r\n`;
    await raw(other, { ...form, 'content-length': whole.length }, whole, 'POST /v1/files').sees(/400.*purpose/s);
  });

  test('of working memory is not exceeded by what translated streams keep', async () => {
    const [key, other] = [await newKey(), await newKey()];
    const { model, calls } = upstream.lane((out) => sse(out).write(say('x')));
    const body = JSON.stringify({ model, input: 'Hi', stream: true, ...padded(2.5 * MIB) });
    const open = () => raw(key, { 'content-length': body.length }, body, 'POST /v1/responses');
    await open().sees(/^HTTP\/1.1 200/);
    await open().sees(/^HTTP\/1.1 503/);
    expect(calls).toHaveLength(1);
    expect((await d.first.send('/v1/responses', { model: 'm', input: 'x'.repeat(MIB) }, bearer(other))).status).toBe(
      200,
    );
  });

  test('of working memory refuses bodies of many short strings under a guardrail, and one always gets through', async () => {
    const [key, other] = [await newKey(), await newKey()];
    const metadata = { rows: Array(100_000).fill('a') };
    const heavy = Array.from({ length: 6 }, () => d.outcome(key, 'pii/m', { metadata }));
    expect(await d.outcome(other, 'pii/m')).toBe('ok');
    expect([...new Set(await Promise.all(heavy))].sort()).toEqual(['503 overloaded', 'ok']);
  });
});

describe('max_concurrent', () => {
  test('counts a request from its headers', async () => {
    const key = await newKey({ max_concurrent: 1 });
    const slow = raw(key, { 'content-length': 100 });
    await metricIs('sluice_requests_in_flight', 1);
    expect(await d.outcome(key)).toBe('429 concurrency_limit_exceeded');
    slow.socket.destroy();
    await d.becomes(key, 'ok');
  });

  test('counts a request until its response has been read', async () => {
    const key = await newKey({ max_concurrent: 1 });
    await leaveUnread(key);
    expect(await d.outcome(key)).toBe('429 concurrency_limit_exceeded');
    clients[0]!.socket.resume();
    await d.becomes(key, 'ok');
  });

  test('frees the slot of a cancelled stream while that is still read for its usage', async () => {
    const key = await newKey({ max_concurrent: 1 });
    const { model } = upstream.lane((out) => sse(out).write(say('x') + FINISH));
    const reader = (await d.first.chat(model, { stream: true }, bearer(key))).body!.getReader();
    await reader.read();
    await reader.cancel();
    await d.becomes(key, 'ok');
    expect(d.first.logs().filter((line) => line.model === model)).toEqual([]);
  });

  test('never refuses a client that sends one request after another', async () => {
    const key = await newKey({ max_concurrent: 1 });
    const { model } = upstream.lane((out, { body }) => json(out, completion('x'.repeat(body.size))));
    for (let i = 0; i < 24; i++) expect(await d.outcome(key, model, { size: 2 ** i % (4 * MIB) })).toBe('ok');
  });
});

describe('a key that is past a limit', () => {
  test.each([{ rpm: 1 }, { rpd: 1 }, { tpm: 30 }])('%j is refused before it sends its body', async (limit) => {
    const key = await newKey(limit);
    const usage = { prompt_tokens: 40, completion_tokens: 5 };
    expect(await d.outcome(key, upstream.lane((out) => json(out, { ...completion('x'), usage })).model)).toBe('ok');
    await raw(key, { 'content-encoding': 'gzip', 'content-length': 100 }).sees(
      /429.*x-ratelimit-limit.*rate_limit_exceeded/s,
    );
    await raw(key, { 'content-length': MIB }).sees(/429.*retry-after/s);
  });

  test('is not one that has only made a mistake in a large request', async () => {
    const key = await newKey({ rpm: 100 });
    expect(await d.outcome(key, 'm', { n: 0, ...padded(7 * MIB) })).toBe('400 invalid_value');
    expect(await d.outcome(key, 'm', padded(2 * MIB))).toBe('ok');
  });

  test('that needs the body to be known has its next large body refused unread, and its small ones served', async () => {
    const key = await newKey({ tpm: 100_000 });
    expect(await d.outcome(key, 'm', padded(7.9 * MIB))).toBe('429 request_exceeds_limit');
    await raw(key, { 'content-length': 2 * MIB }).sees(/429.*not being read/s);
    expect(await d.outcome(key, 'm', padded(100_000))).toBe('ok');
  });
});

describe('a moderation check that lets text through during an outage', () => {
  test('is made even when its request took the last in-flight slot', async () => {
    const { open, opened } = gate();
    const { model, calls } = upstream.lane((out, call) => opened.then(() => answer(out, call)));
    const key = await newKey({ guardrails: ['safety'] });
    const others = Array.from({ length: 11 }, () => d.first.chat(model));
    await eventually(() => expect(calls).toHaveLength(11));
    moderator = flagged;
    expect(await d.outcome(key)).toBe('400 guardrail_blocked');
    open();
    await Promise.all(others);
  });

  test.each<[number, string]>([
    [500, 'ok'],
    [400, '503 guardrail_unavailable'],
    [413, '503 guardrail_unavailable'],
  ])('gives %d from its model the outcome %s', async (code, outcome) => {
    moderator = status(code, failure('No.'));
    expect(await d.outcome(await newKey({ guardrails: ['safety'] }))).toBe(outcome);
  });
});
