import { once } from 'node:events';
import { createGzip, gzipSync } from 'node:zlib';
import { Gateway, refusal } from '../support/gateway';
import { RawClient, chatRequest } from '../support/raw-client';
import { Upstream, hang, type Reply } from '../support/upstream';
import { eventually, gate, sleep } from '../support/wait';
import {
  DONE,
  END,
  FINISH,
  ROLE,
  USAGE,
  USAGE_CHUNK,
  chunk,
  completion,
  event,
  failure,
  json,
  say,
  sse,
} from '../support/wire';

let upstream: Upstream;
let gateway: Gateway;

beforeAll(async () => {
  upstream = await Upstream.start();
  gateway = await Gateway.start({
    config: upstream.config,
    env: { SLUICE_STREAM_IDLE_TIMEOUT: '1500ms', SLUICE_MAX_EVENT_SIZE: '2MiB', SLUICE_MAX_ATTEMPTS: '1' },
  });
});
afterEach(() => gateway.expectIdle());

const sends =
  (text: string): Reply =>
  (response) =>
    sse(response).end(text);
const WITH_USAGE = { stream: true, stream_options: { include_usage: true } };

describe('framing', () => {
  const events = ROLE + say('안녕 🙂') + say('"error" "usage":{ \\') + END;

  test.each([
    ['as sent', events],
    ['with CRLF', events.replaceAll('\n', '\r\n')],
    ['with CR', events.replaceAll('\n', '\r')],
    ['with a byte-order mark', `\ufeff${events}`],
    ['with no space after the colon', events.replaceAll('data: ', 'data:')],
    [
      'with comments, pings and blank lines',
      events.replaceAll('data: ', '\n: hi\n\nevent: ping\ndata: {}\n\ndata: \n\nid: 1\ndata: '),
    ],
    ['with no blank line at the end', events.trimEnd()],
  ])('a stream %s, sent byte by byte, arrives whole', async (_, text) => {
    const { model } = upstream.lane(async (response) => {
      sse(response);
      for (const byte of Buffer.from(text)) await new Promise((resolve) => response.write(Buffer.of(byte), resolve));
      response.end();
    });
    const reply = await gateway.chat(model, WITH_USAGE);
    expect(reply.headers.get('content-type')).toMatch(/^text\/event-stream/);
    expect(await reply.text()).toBe(events);
  });

  test('a long event passes, and one over the limit ends the stream', async () => {
    const long = 'x'.repeat(1_500_000);
    const { model } = upstream.lane(sends(say(long) + say(long + long) + END));
    const { text, error } = await gateway.stream(model);
    expect(text.length).toBe(long.length);
    expect(error).toMatchObject({ code: 'event_too_large', message: expect.stringContaining('2MiB') });
  });

  test('a compressed stream is relayed as it comes', async () => {
    const { open, opened } = gate();
    const { model } = upstream.lane(async (response) => {
      const gzip = createGzip();
      gzip.pipe(sse(response, { 'content-encoding': 'gzip' }));
      gzip.write(say('first'));
      gzip.flush();
      await opened;
      gzip.end(say('second') + END);
    });
    const client = new RawClient(gateway.port, chatRequest(model, { stream: true }));
    await client.sees(/first/);
    open();
    await client.sees(/second.*\[DONE\]/s);
  });

  test('a compressed stream that is complete survives the loss of its connection', async () => {
    const { model } = upstream.lane((response) =>
      sse(response, { 'content-encoding': 'gzip' }).write(gzipSync(say('all') + END), () => response.socket!.end()),
    );
    expect(await gateway.stream(model)).toMatchObject({ text: 'all', error: undefined });
  });

  test('the connection to the provider is used again after [DONE]', async () => {
    const { model, calls } = upstream.lane(
      async (response) => (sse(response).write(say('x') + END), await sleep(50), response.end()),
    );
    await gateway.stream(model);
    await calls[0]!.closed;
    // This outlasts the second for which the gateway lets a provider end its response after [DONE].
    await sleep(1200);
    expect(calls[0]!.socket.destroyed).toBe(false);
    await gateway.stream(model);
    expect(calls).toHaveLength(2);
    expect(calls[1]!.socket === calls[0]!.socket).toBe(true);
  });
});

describe('a stream that fails after content ends in an error event, with no fallback', () => {
  test.each<[string, Reply, string]>([
    ['a clean close', (r) => r.end(), 'stream_incomplete'],
    ['[DONE] with no finish', (r) => r.end(DONE), 'stream_incomplete'],
    ['an empty finish reason', (r) => r.end(chunk({}, '') + DONE), 'stream_incomplete'],
    ['half an event', (r) => r.end(FINISH.slice(0, 50)), 'stream_incomplete'],
    [
      'half an event that ends in a brace',
      (r) => r.end('data: {"choices":[{"delta":{"content":"b"}'),
      'stream_incomplete',
    ],
    ['bare JSON and then a finish', (r) => r.end(`${JSON.stringify(failure('busy'))}\n${END}`), 'provider_error'],
    ['an event that is not JSON', (r) => r.end(event('<html>') + END), 'invalid_provider_answer'],
    ['a reset', (r) => r.socket!.resetAndDestroy(), 'provider_connection_lost'],
    ['silence', hang, 'stream_idle_timeout'],
    ['an error event', (r) => r.end(event(failure('busy')) + END), 'provider_error'],
    ['a named error event', (r) => r.end('event: error\ndata: busy\n\n'), 'provider_error'],
    ['a flat error', (r) => r.end(event({ object: 'error', message: 'busy' }) + END), 'provider_error'],
    ['bare JSON', (r) => r.end(JSON.stringify(failure('busy'), null, 2)), 'provider_error'],
    ["llama.cpp's error line", (r) => r.write('error: {"code":500,"message":"busy"}\n\n'), 'provider_error'],
    ['an error after the finish', (r) => r.end(FINISH + event(failure('busy')) + DONE), 'provider_error'],
    ['the finish reason "error"', (r) => r.end(chunk({}, 'error') + DONE), 'provider_error'],
    ["DeepSeek's lack of resources", (r) => r.end(chunk({}, 'insufficient_system_resource') + DONE), 'provider_error'],
  ])('%s', async (_, then, code) => {
    const { model, order } = upstream.lane(async (response, call) => {
      sse(response).write(ROLE + say('half'));
      await sleep(150);
      then(response, call);
    });
    expect(await gateway.stream(`spare/${model}`)).toMatchObject({ text: 'half', error: { code } });
    expect(order()).toBe('a');
    expect(await gateway.record(`spare/${model}`)).toMatchObject({
      status: 200,
      outcome: 'error',
      error_code: code,
      usage_estimated: true,
    });
  });

  test('content and the error in one read', async () => {
    const { model, order } = upstream.lane(sends(say('half') + event(failure('très occupé'))));
    const text = await (await gateway.chat(`spare/${model}`, { stream: true })).text();
    expect(text).toMatch(/"half".*très occupé/s);
    expect(text).not.toContain('[DONE]');
    expect(order()).toBe('a');
  });

  test('one of two choices unfinished', async () => {
    const { model } = upstream.lane(sends(say('one') + chunk({ content: 'two' }, null, 1) + END));
    expect((await gateway.stream(model, { n: 2 })).error).toMatchObject({ code: 'stream_incomplete' });
  });

  test.each([{ reasoning_content: 'hm' }, { tool_calls: [{ index: 0, id: 'c' }] }, { refusal: 'no' }])(
    '%j is content',
    async (delta) => {
      const { model, order } = upstream.lane(sends(chunk(delta)));
      expect((await gateway.stream(`spare/${model}`)).error).toMatchObject({ code: 'stream_incomplete' });
      expect(order()).toBe('a');
    },
  );
});

describe('a stream that fails before content falls back, leaving no trace', () => {
  test.each<[string, Reply]>([
    ['a role and then an error', sends(ROLE + event(failure('busy')))],
    ['no headers', hang],
    [
      'a delta nested without end',
      sends(event(`{"choices":[{"delta":{"a":${'['.repeat(20_000)}${']'.repeat(20_000)}}}]}`)),
    ],
    ['a role and then nothing', sends(ROLE)],
    ['a role and then silence', (response) => sse(response).write(ROLE)],
    ['an empty 200', sends('')],
    ['only [DONE]', sends(DONE)],
    [
      'a web page',
      (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<html>\n<p>Sign in</p>'),
    ],
    ['a whole answer', (response) => json(response, completion('whole'))],
  ])('%s', async (_, a) => {
    const { model } = upstream.lane({ a });
    expect(await (await gateway.chat(`spare/${model}`, WITH_USAGE)).text()).toBe(ROLE + say('b') + END);
    expect((await refusal(gateway.chat(model, { stream: true }))).status).toBeGreaterThanOrEqual(502);
  });

  test("an error event that is classified as a bad request keeps the request's status", async () => {
    const error = failure('bad tool', 'tool_use_failed', 'invalid_request_error');
    const { model, order } = upstream.lane(sends(ROLE + event(error)));
    expect(await refusal(gateway.chat(`spare/${model}`, { stream: true }))).toEqual({ status: 400, ...error.error });
    expect(order()).toBe('a');
  });
});

describe('a finished stream succeeds', () => {
  test.each<[string, Reply, boolean]>([
    ['with no [DONE]', (r) => r.end(USAGE_CHUNK), false],
    ['with late usage', (r) => setTimeout(() => r.end(USAGE_CHUNK + DONE), 300), false],
    ['when the connection then breaks', (r) => setTimeout(() => r.socket!.resetAndDestroy(), 150), true],
    ['with half its usage', (r) => r.end(USAGE_CHUNK.slice(0, 40)), true],
    ['when usage never comes', hang, true],
    ['when junk follows [DONE]', (r) => r.write(USAGE_CHUNK + DONE + say('junk')), false],
  ])('%s', async (_, then, estimated) => {
    const { model, calls } = upstream.lane(
      (response, call) => (sse(response).write(say('all') + FINISH), then(response, call)),
    );
    const reply = await gateway.chat(model, { stream: true });
    expect(await reply.text()).toBe(say('all') + FINISH + DONE);
    expect(await gateway.record(reply)).toMatchObject({ outcome: 'ok', usage_estimated: estimated });
    await calls[0]!.closed;
  });

  test('with no content at all', async () => {
    const { model } = upstream.lane(sends(ROLE + END));
    expect(await (await gateway.chat(model, WITH_USAGE)).text()).toBe(ROLE + END);
  });

  test('when the provider ignores n', async () => {
    expect(await gateway.stream(upstream.lane().model, { n: 3 })).toMatchObject({ text: 'a', error: undefined });
  });

  test('when only comments fill a gap longer than the idle timeout', async () => {
    const { model } = upstream.lane(async (response) => {
      sse(response).write(say('a'));
      for (let i = 0; i < 10; i++) await (response.write(': thinking\n\n'), sleep(200));
      response.end(say('b') + END);
    });
    expect(await gateway.stream(model)).toMatchObject({ text: 'ab', error: undefined });
  });
});

describe('usage', () => {
  test.each([
    [undefined, { include_usage: true }],
    [null, { include_usage: true }],
    [{}, { include_usage: true }],
    [
      { include_usage: false, include_obfuscation: false },
      { include_usage: true, include_obfuscation: false },
    ],
    [{ include_obfuscation: false }, { include_usage: true, include_obfuscation: false }],
  ])('is asked for and hidden when the client sent %j', async (sent, received) => {
    const { model, calls } = upstream.lane();
    const reply = await gateway.chat(model, { stream: true, stream_options: sent });
    expect(await reply.text()).toBe(ROLE + say('a') + FINISH + DONE);
    expect(calls[0]!.body.stream_options).toEqual(received);
    expect(await gateway.record(reply)).toMatchObject({ input_tokens: 10, output_tokens: 5, cost_usd: 0.02 });
  });

  test('running totals replace one another', async () => {
    const counted = (completion_tokens: number) =>
      event({ choices: [{ index: 0, delta: { content: 'x' } }], usage: { prompt_tokens: 10, completion_tokens } });
    const { model } = upstream.lane(sends(counted(1) + counted(2) + counted(3) + FINISH + DONE));
    expect((await gateway.stream(model)).text).toBe('xxx');
    expect(await gateway.record(model)).toMatchObject({ input_tokens: 10, output_tokens: 3, usage_estimated: false });
  });

  test('an estimate follows the size of the content', async () => {
    const { model } = upstream.lane(sends(say('x'.repeat(40)).repeat(10) + FINISH + DONE));
    await gateway.stream(model);
    expect(await gateway.record(model)).toMatchObject({ output_tokens: 100, usage_estimated: true });
  });

  test('a chunk with no choices that is not usage is relayed', async () => {
    const filterResults = event({ choices: [], prompt_filter_results: [] });
    const { model } = upstream.lane(
      sends(filterResults + say('x') + FINISH + event({ choices: null, usage: USAGE }) + DONE),
    );
    expect(await (await gateway.chat(model, { stream: true })).text()).toBe(filterResults + say('x') + FINISH + DONE);
  });
});

describe('a client that leaves', () => {
  test.each<[string, Reply, boolean, number]>([
    ['a plain request', hang, false, 499],
    ['a stream before content', (response) => sse(response).write(ROLE), true, 499],
    ['a stream after content', (response) => sse(response).write(say('some words')), true, 200],
  ])('%s cancels the call and is recorded once', async (_, reply, stream, status) => {
    const { model, calls } = upstream.lane(reply);
    const client = new RawClient(gateway.port, chatRequest(`spare/${model}`, { stream }));
    await eventually(() => expect(calls).toHaveLength(1));
    if (status === 200) await client.sees(/some words/);
    client.socket.destroy();
    await calls[0]!.closed;
    const record = await gateway.record(`spare/${model}`);
    expect(record).toMatchObject({
      status,
      outcome: 'cancelled',
      usage_estimated: true,
      attempts: [{ outcome: 'cancelled' }],
    });
    expect(record.input_tokens).toBeGreaterThan(0);
  });

  test('with pipelined requests cancels them all', async () => {
    const { model, calls } = upstream.lane(hang);
    const client = new RawClient(gateway.port, chatRequest(model).repeat(3));
    await eventually(() => expect(calls).toHaveLength(3));
    client.socket.destroy();
    await Promise.all(calls.map(({ closed }) => closed));
  });

  test('in the middle of its body holds nothing', async () => {
    const client = new RawClient(gateway.port, chatRequest('x').slice(0, -5));
    await eventually(async () => expect(await gateway.metric('sluice_buffered_bytes')).toBeGreaterThan(0));
    client.socket.destroy();
  });
});

describe('backpressure', () => {
  const piece = say('x'.repeat(50_000));

  test('a client that stops reading pauses the provider, is not timed out for it, and loses nothing', async () => {
    let sent = 0;
    const { model } = upstream.lane(async (response) => {
      sse(response);
      for (; sent < 1200; sent++) if (!response.write(piece)) await once(response, 'drain');
      response.end(END);
    });
    const reply = await gateway.chat(model, { stream: true });
    // The provider sends until the buffers on the way are full, and then stands still for longer than the idle timeout.
    await eventually(async () => {
      const before = sent;
      for (let i = 0; i < 20; i++) await sleep(100).then(() => expect(sent).toBe(before));
    }, 20_000);
    expect(sent).toBeGreaterThan(0);
    expect(sent).toBeLessThan(800);
    expect((await reply.text()) === piece.repeat(1200) + FINISH + DONE).toBe(true);
  });

  test.each(['close', 'keep-alive'])(
    'a provider that closes a paused "%s" answer harms nothing',
    async (connection) => {
      const { model } = upstream.lane(async (response) => {
        response.useChunkedEncodingByDefault = connection !== 'close';
        sse(response, { connection }).write(piece.repeat(400));
        await sleep(500);
        response.socket!.destroy();
      });
      const reply = await gateway.chat(model, { stream: true });
      await sleep(900);
      expect((await reply.text()).slice(-300)).toContain('"error"');
      expect((await gateway.chat(upstream.lane().model)).status).toBe(200);
    },
  );
});
