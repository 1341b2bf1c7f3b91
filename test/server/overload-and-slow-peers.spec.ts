import { Gateway, refusal } from '../support/gateway';
import { RawClient, chatRequest, head } from '../support/raw-client';
import { Upstream, answer, hang, status } from '../support/upstream';
import { eventually, gate, sleep } from '../support/wait';
import { END, completion, failure, json, say, sse } from '../support/wire';

let upstream: Upstream;
let gateway: Gateway;

beforeAll(async () => {
  upstream = await Upstream.start();
  gateway = await Gateway.start({
    config: upstream.config,
    env: {
      SLUICE_MAX_IN_FLIGHT: '4',
      SLUICE_MAX_BODY_SIZE: '12MiB',
      SLUICE_MAX_BUFFERED_SIZE: '16MiB',
      SLUICE_REQUEST_TIMEOUT: '2s',
      SLUICE_STREAM_IDLE_TIMEOUT: '1s',
      SLUICE_RECEIVE_TIMEOUT: '1500ms',
      SLUICE_SEND_TIMEOUT: '1s',
      SLUICE_HEARTBEAT_INTERVAL: '300ms',
    },
  });
});
afterEach(() => gateway.expectIdle());

describe('overload', () => {
  async function expectShed(pending: Promise<Response>, limit: string) {
    expect((await pending).headers.get('retry-after')).toBe('1');
    expect(await refusal(pending)).toMatchObject({
      status: 503,
      code: 'overloaded',
      message: expect.stringContaining(limit),
    });
  }

  test('requests beyond the cap are shed, while probes and those already in go on', async () => {
    const { open, opened } = gate();
    const { model, calls } = upstream.lane((response, call) => opened.then(() => answer(response, call)));
    const admitted = Array.from({ length: 4 }, () => gateway.chat(model));
    await eventually(() => expect(calls).toHaveLength(4));
    await expectShed(gateway.chat(model), '4 requests');
    expect((await gateway.send('/health/ready')).status).toBe(200);
    open();
    expect((await Promise.all(admitted)).map((reply) => reply.status)).toEqual([200, 200, 200, 200]);
    expect((await gateway.chat(model)).status).toBe(200);
  });

  test('bytes beyond the cap are shed, declared or not, and a stream gives its own back at first content', async () => {
    const { open, opened } = gate();
    const { model, calls } = upstream.lane((response) => opened.then(() => sse(response).write(say('x'))));
    const large = { stream: true, pad: 'x'.repeat(9e6) };
    const first = new RawClient(gateway.port, chatRequest(model, large));
    await eventually(() => expect(calls).toHaveLength(1));
    await expectShed(gateway.chat(model, large), '16MiB');
    const chunked = new RawClient(
      gateway.port,
      `${head({ 'transfer-encoding': 'chunked' })}${(9e6).toString(16)}\r\n${large.pad}`,
    );
    await chunked.sees(/^HTTP\/1.1 503/);
    open();
    await first.sees(/"x"/);
    expect(await gateway.metric('sluice_buffered_bytes')).toBe(0);
    for (const client of [first, chunked]) client.socket.destroy();
  });

  test('a response is refused at twice the cap', async () => {
    await expectShed(gateway.chat(upstream.lane(status(200, completion('x'.repeat(34e6)))).model), '16MiB');
  });
});

describe('slow senders', () => {
  test('a body that trickles gets a 408', async () => {
    const client = new RawClient(gateway.port, head({ 'content-length': 1000 }));
    const drip = setInterval(() => client.socket.write(' '), 100);
    await client.sees(/^HTTP\/1.1 408.*within 1500ms/s).finally(() => clearInterval(drip));
    client.socket.destroy();
  });

  test.each(['POST /v1/chat/completions HTTP/1.1\r\nhost:', ''])(
    'a connection that stops at %j is closed',
    async (sent) => {
      const client = new RawClient(gateway.port, sent);
      await client.closed;
      expect(client.received).toMatch(/^HTTP\/1.1 408.*receive_timeout/s);
    },
  );
});

describe('stalled readers', () => {
  test('a stream that is not read is ended, with its provider call', async () => {
    const { model, calls } = upstream.lane((response) => sse(response).write(say('x'.repeat(50_000)).repeat(600)));
    new RawClient(gateway.port, chatRequest(model, { stream: true })).socket.pause();
    expect(await gateway.record(model)).toMatchObject({ outcome: 'cancelled', error_code: 'client_stalled' });
    await calls[0]!.closed;
  });

  test('a non-streaming response that is not read is held against the cap, then dropped', async () => {
    const { model } = upstream.lane(status(200, completion('x'.repeat(25e6))));
    new RawClient(gateway.port, chatRequest(model)).socket.pause();
    await gateway.record(model);
    expect(await gateway.metric('sluice_buffered_bytes')).toBeGreaterThan(25e6);
  });

  test('a slow reader of a large response is not taken for a stalled one', async () => {
    const { model } = upstream.lane(status(200, completion('x'.repeat(25e6))));
    let received = 0;
    let pauses = 0;
    for await (const piece of (await gateway.chat(model)).body!) {
      if ((received += piece.length) > (pauses + 1) * 3e6) await (pauses++, sleep(350));
    }
    expect(received).toBeGreaterThan(25e6);
  });
});

describe('slow providers', () => {
  test('the request timeout covers all attempts, and cancels the last', async () => {
    const { model, calls } = upstream.lane({
      a: (response) => sleep(1200).then(() => json(response, failure('late'), 500)),
      b: hang,
    });
    expect(await refusal(gateway.chat(`spare/${model}`))).toMatchObject({ status: 504, code: 'request_timeout' });
    await calls[1]!.closed;
  });

  test('a non-streaming response that stalls half-way falls back', async () => {
    const { model, order } = upstream.lane({ a: (response) => response.writeHead(200).write('{') });
    expect([(await gateway.chat(`spare/${model}`)).status, order()]).toEqual([200, 'ab']);
  });

  test('it never cuts a flowing stream', async () => {
    const { model } = upstream.lane(async (response) => {
      sse(response);
      for (let i = 0; i < 10; i++) await (response.write(say(`${i}`)), sleep(280));
      response.end(END);
    });
    expect(await gateway.stream(model)).toMatchObject({ text: '0123456789', error: undefined });
  });

  test.each([': ping', 'event: ping\ndata: {}'])('a stream of nothing but %j is ended', async (ping) => {
    const { model } = upstream.lane(async (response) => {
      sse(response).write(say('half'));
      while (!response.destroyed) await (response.write(`${ping}\n\n`), sleep(100));
    });
    expect((await gateway.stream(model)).error.message).toMatch(/only keep-alives for 2s/);
  });

  test('a slow first token gets headers and heartbeats, and can still fall back', async () => {
    const { open, opened } = gate();
    const { model } = upstream.lane({ a: (response) => opened.then(() => json(response, failure('late'), 500)) });
    const client = new RawClient(gateway.port, chatRequest(`spare/${model}`, { stream: true }));
    await client.sees(/^HTTP\/1.1 200.*text\/event-stream.*: keep-alive\n\n.*: keep-alive\n\n/s);
    open();
    await client.sees(/"content":"b".*\[DONE\]/s);
  });

  test('a failure after heartbeats is an error event', async () => {
    const { model } = upstream.lane(hang);
    expect((await gateway.stream(model)).error).toMatchObject({ code: 'request_timeout' });
    expect(await gateway.record(model)).toMatchObject({ status: 200, outcome: 'error' });
  });
});

test("our keep-alive outlasts a load balancer's", async () => {
  expect((await gateway.chat('x')).headers.get('keep-alive')).toBe('timeout=620');
});
