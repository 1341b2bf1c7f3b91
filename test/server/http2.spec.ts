import { once } from 'node:events';
import { createServer } from 'node:http';
import { constants } from 'node:http2';
import { connect } from 'node:net';
import { Duplex } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { Gateway, HELLO, MASTER_KEY, runToEnd } from '../support/gateway';
import { Http2Client } from '../support/http2-client';
import { RawClient } from '../support/raw-client';
import { Upstream, hang, listen, status } from '../support/upstream';
import { eventually, gate, sleep } from '../support/wait';
import { END, completion, json, say, sse } from '../support/wire';

const CHAT = '/v1/chat/completions';
const ORIGIN = 'https://app.example.com';

let upstream: Upstream;
let gateway: Gateway;
let client: Http2Client;

beforeAll(async () => {
  upstream = await Upstream.start();
  const sizes = createServer((request, response) => {
    let size = 0;
    request.on('data', ({ length }) => (size += length)).on('end', () => json(response, { text: `${size}` }));
  });
  const { providers, models } = upstream.config;
  gateway = await Gateway.start({
    args: ['--run_hypercorn'],
    config: {
      providers: {
        ...providers,
        sizes: upstream.provider('', { base_url: `http://127.0.0.1:${await listen(sizes)}` }),
      },
      models: { ...models, sizes: { targets: [{ provider: 'sizes' }] } },
    },
    env: {
      SLUICE_MAX_BODY_SIZE: '1MiB',
      SLUICE_MAX_STREAMS_PER_CONNECTION: '50',
      SLUICE_CORS_ORIGINS: ORIGIN,
    },
  });
});

beforeEach(() => {
  client = new Http2Client(gateway.url);
});

afterEach(async () => {
  if (!gateway.child.killed) await gateway.expectIdle();
  expect(gateway.stderr).toBe('');
});

const errorOf = ({ status, text }: { status: number; text: string }) => `${status} ${JSON.parse(text).error.code}`;

test('one port serves HTTP/2 with prior knowledge, HTTP/1.1 and the healthcheck', async () => {
  const { model, calls } = upstream.lane();
  const [whole, streamed] = await Promise.all([client.chat(model).ended, client.chat(model, { stream: true }).ended]);
  expect(JSON.parse(whole.text)).toEqual(completion('a'));
  expect(streamed).toMatchObject({ reset: 0, text: expect.stringMatching(/\[DONE\]\n\n$/) });
  expect(client.session.remoteSettings.maxConcurrentStreams).toBe(50);

  const plain = await gateway.chat(model);
  const names = [...plain.headers.keys()].filter((name) => !/^(?:connection|keep-alive)$/.test(name));
  expect(Object.keys(whole.headers).sort()).toEqual([':status', ...names]);
  expect(Object.keys(calls[0]!.headers)).toEqual(Object.keys(calls[2]!.headers));

  const upgrade = 'GET /health/live HTTP/1.1\r\nhost: a\r\nconnection: upgrade\r\nupgrade: h2c\r\n\r\n';
  await new RawClient(gateway.port, upgrade).sees(/^HTTP\/1.1 200/);
  expect((await runToEnd({ args: ['healthcheck'], port: gateway.port })).stdout).toBe('ready\n');
});

test('either protocol is recognised when its first bytes come apart', async () => {
  const plain = new RawClient(gateway.port, 'P');
  await sleep(30);
  plain.socket.write('OST /nowhere HTTP/1.1\r\nhost: a\r\n\r\n');
  await plain.sees(/^HTTP\/1.1 404/);

  const socket = connect(gateway.port, '127.0.0.1').setNoDelay();
  const halting = new Duplex({
    read: () => undefined,
    write: (bytes: Buffer, _encoding, done) =>
      socket.write(bytes.subarray(0, 5), () => setTimeout(() => socket.write(bytes.subarray(5), () => done()), 20)),
  });
  socket.on('data', (bytes) => halting.push(bytes)).on('error', () => undefined);
  const { ended } = new Http2Client(gateway.url, { createConnection: () => halting }).send('/health/live');
  expect((await ended).status).toBe(200);
  socket.destroy();
});

test('the admin API, the console, its cookie, the playground and CORS work', async () => {
  const signIn = await client.send('/admin/v1/sign-in', { master_key: MASTER_KEY }, { 'x-sluice-csrf': 'none' }).ended;
  const cookie = ['other=1', signIn.headers['set-cookie']![0]!.split(';')[0]!];
  const session = { authorization: undefined, cookie, 'x-sluice-csrf': JSON.parse(signIn.text).csrf_token };
  const trial = await client.send('/admin/v1/playground', { model: 'm', prompt: 'Hello' }, session).ended;
  expect(trial).toMatchObject({ status: 200, text: expect.stringContaining('[DONE]') });

  const page = await client.send('/console/').ended;
  const script = await client.send(/src="([^"]+)"/.exec(page.text)![1]!).ended;
  expect(Buffer.byteLength(script.text)).toBe(Number(script.headers['content-length']));
  expect(await client.send('/v1/models', undefined, { ':method': 'HEAD' }).ended).toMatchObject({ status: 200 });
  expect(errorOf(await client.send('/nowhere').ended)).toBe('404 unknown_route');

  for (const fields of [{}, { stream: true }, { messages: 1 }]) {
    const { headers } = await client.chat('m', fields, { origin: ORIGIN }).ended;
    expect(headers['access-control-allow-origin']).toBe(ORIGIN);
  }
});

test('bodies are decompressed, uploaded and limited, and a refusal leaves the connection usable', async () => {
  const zipped = gzipSync(JSON.stringify({ model: 'm', messages: HELLO }));
  expect((await client.send(CHAT, zipped, { 'content-encoding': 'gzip' }).ended).status).toBe(200);

  const part = (name: string, value: string) =>
    `--b\r\nContent-Disposition: form-data; name=${name}\r\n\r\n${value}\r\n`;
  const form = `${part('"model"', 'sizes')}${part('"file"; filename="a.mp3"', 'x'.repeat(3e6))}--b--\r\n`;
  const type = { 'content-type': 'multipart/form-data; boundary=b' };
  expect(JSON.parse((await client.send('/v1/audio/transcriptions', form, type).ended).text).text).toMatch(
    /^3000\d{3}$/,
  );

  const large = 'x'.repeat(1.5e6);
  const refusals = await Promise.all([
    client.send(CHAT, large).ended,
    client.send(CHAT, large, { 'content-length': large.length }).ended,
    client.send('/admin/v1/keys', large).ended,
    client.send(CHAT, large, { authorization: 'Bearer wrong' }).ended,
    client.chat('m', {}, { 'x-large': 'x'.repeat(20_000) }).ended,
  ]);
  expect(refusals.map(errorOf)).toEqual([
    ...Array(3).fill('413 request_too_large'),
    '401 invalid_api_key',
    '431 headers_too_large',
  ]);
  expect((await client.chat('m').ended).status).toBe(200);
});

test('100 Continue is sent only when the headers have been accepted', async () => {
  const [accepted, refused] = [MASTER_KEY, 'wrong'].map((key) => {
    const sent = client.begin(CHAT, { expect: '100-continue', authorization: `Bearer ${key}` });
    sent.stream.on('continue', () => sent.stream.end(JSON.stringify({ model: 'm', messages: HELLO })));
    return sent;
  });
  expect((await accepted!.ended).status).toBe(200);
  await eventually(() => expect(refused!.seen.status).toBe(401));
  expect(refused!.stream.writableEnded).toBe(false);
  refused!.cancel();
});

test('a reset cancels its own call, which is recorded once, and so does a lost connection', async () => {
  const [waiting, streaming, dropped] = [hang, (response: any) => sse(response).write(say('half')), hang].map((reply) =>
    upstream.lane(reply),
  );
  const first = client.chat(waiting!.model);
  const second = client.chat(streaming!.model, { stream: true });
  const socket = connect(gateway.port, '127.0.0.1');
  new Http2Client(gateway.url, { createConnection: () => socket }).chat(dropped!.model);
  await eventually(() => {
    expect(second.seen.text).toContain('half');
    expect([waiting!.calls.length, dropped!.calls.length]).toEqual([1, 1]);
  });
  first.cancel();
  second.stream.close(constants.NGHTTP2_NO_ERROR);
  socket.destroy();
  for (const { model, calls } of [waiting!, streaming!, dropped!]) {
    await calls[0]!.closed;
    expect(await gateway.record(model)).toMatchObject({ error_code: 'client_closed' });
  }
  expect((await client.chat('m').ended).status).toBe(200);
});

test('a request that is reset before its body has ended is not run', async () => {
  const { model, calls } = upstream.lane();
  const sent = [[CHAT, { model, messages: HELLO }] as const, ['/admin/v1/teams', { name: 'never' }] as const].map(
    ([path, body]) => {
      const request = client.begin(path, { 'x-request-id': 'cut' });
      request.stream.write(JSON.stringify(body));
      return request;
    },
  );
  await client.send('/health/live').ended;
  for (const { cancel } of sent) cancel();
  await eventually(() => expect(gateway.logs().filter((line) => line.client_request_id === 'cut')).toHaveLength(2));
  expect(calls).toEqual([]);
  expect((await client.send('/admin/v1/teams').ended).text).not.toContain('never');
});

test('a failure after the first bytes is an error event, or a reset for a raw response', async () => {
  const { open, opened } = gate();
  const events = upstream.lane((response) => (sse(response).write(say('half')), opened.then(() => response.destroy())));
  const audio = upstream.lane((response) => {
    response.writeHead(200, { 'content-type': 'audio/mpeg' }).write('half');
    return opened.then(() => response.destroy());
  });
  const sent = [
    client.chat(events.model, { stream: true }),
    client.send('/v1/audio/speech', { model: audio.model, input: 'Hello', voice: 'alloy' }),
  ];
  await eventually(() => sent.forEach(({ seen }) => expect(seen.text).toContain('half')));
  const endedCleanly = jest.fn();
  sent[1]!.stream.on('end', endedCleanly);
  open();
  expect((await sent[0]!.ended).text).toMatch(/data: \{"error".*\n\n$/);
  expect(await sent[1]!.ended).toMatchObject({ reset: constants.NGHTTP2_INTERNAL_ERROR });
  expect(endedCleanly).not.toHaveBeenCalled();
});

test('a large response arrives whole, and does not hold up the next request', async () => {
  const large = client.chat(upstream.lane(status(200, completion('é'.repeat(6e6)))).model);
  await once(large.stream.pause(), 'response');
  expect((await client.chat('m').ended).status).toBe(200);
  large.stream.resume();
  expect(JSON.parse((await large.ended).text).choices[0].message.content).toHaveLength(6e6);
});

test('the time limits and heartbeats apply to each stream of a busy connection', async () => {
  const env = {
    SLUICE_H2C: 'true',
    SLUICE_RECEIVE_TIMEOUT: '1s',
    SLUICE_SEND_TIMEOUT: '1s',
    SLUICE_KEEP_ALIVE_TIMEOUT: '300ms',
    SLUICE_HEARTBEAT_INTERVAL: '300ms',
  };
  const gateway = await Gateway.start({ config: upstream.config, env });
  const client = new Http2Client(gateway.url);
  let written = 0;
  const flood = upstream.lane(async (response) => {
    sse(response);
    for (; !response.destroyed; written += 50_000)
      await new Promise((resolve) => response.write(say('x'.repeat(50_000)), resolve));
  });
  const { open, opened } = gate();
  const quiet = upstream.lane((response) => (sse(response).write(say('one')), opened.then(() => response.end(END))));
  const stalled = client.chat(flood.model, { stream: true });
  stalled.stream.pause();
  const patient = client.chat(quiet.model, { stream: true });
  const unfinished = [CHAT, '/admin/v1/keys'].map((path) => client.begin(path));
  for (const { stream } of unfinished) stream.write('{');
  const [idle, silent] = [new Http2Client(gateway.url), new RawClient(gateway.port)];
  const idleClosed = Promise.all([once(idle.session, 'goaway'), once(idle.session, 'close')]);
  await idle.send('/health/live').ended;

  expect((await stalled.ended).reset).toBe(constants.NGHTTP2_INTERNAL_ERROR);
  // Only the system's buffers for the provider's connection were filled.
  expect(written).toBeLessThan(45e6);
  expect(await gateway.record(flood.model)).toMatchObject({ error_code: 'client_stalled' });
  for (const { seen } of unfinished) await eventually(() => expect(errorOf(seen)).toBe('408 receive_timeout'));
  await unfinished[1]!.ended;
  unfinished[0]!.cancel();
  await Promise.all([idleClosed, silent.closed]);
  open();
  expect((await patient.ended).text).toMatch(/"one"[^]*\n:[^]*\[DONE\]/);
  await gateway.expectIdle();
});

test('a shutdown sends GOAWAY, and finishes the open streams', async () => {
  const { open, opened } = gate();
  const { model } = upstream.lane(
    (response) => (sse(response).write(say('one')), opened.then(() => response.end(END))),
  );
  const streamed = client.chat(model, { stream: true });
  await once(streamed.stream, 'response');
  gateway.child.kill();
  expect((await once(client.session, 'goaway'))[0]).toBe(constants.NGHTTP2_NO_ERROR);
  open();
  expect(await streamed.ended).toMatchObject({ reset: 0, text: expect.stringContaining('[DONE]') });
  expect(await gateway.exited).toBe(0);
  expect(gateway.stdout).not.toContain('still open');
});
