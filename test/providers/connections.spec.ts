import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import { createServer, type Server, type Socket } from 'node:net';
import { setImmediate as turn } from 'node:timers/promises';
import tls from 'node:tls';
import { ByteList, type GatewayError } from '@sluice/core';
import { Transport } from '../../libs/http-client/src/transport';
import { UpstreamCall } from '../../libs/providers/src/upstream-call';
import { selfSigned, type Certificate } from '../support/certificates';
import { Gateway } from '../support/gateway';
import { Upstream, answer, listen, type Reply } from '../support/upstream';
import { eventually } from '../support/wait';

let upstream: Upstream;
let gateway: Gateway;
let certificate: Certificate;
const ports = { tls: 0, h2: 0 };
const connections = { tls: 0, h2: 0 };

beforeAll(async () => {
  [upstream, certificate] = await Promise.all([Upstream.start(), selfSigned('127.0.0.1')]);
  const servers = {
    tls: https.createServer({ ...certificate, keepAliveTimeout: 60_000 }, upstream.handle),
    h2: http2.createSecureServer(certificate, upstream.handle as any),
  };
  for (const kind of ['tls', 'h2'] as const)
    ports[kind] = await listen(servers[kind].on('connection', () => connections[kind]++));
  const at = (kind: 'tls' | 'h2', more = {}) => ({
    type: 'openai-compatible',
    base_url: `https://127.0.0.1:${ports[kind]}/a`,
    http2: kind === 'h2',
    keep_alive_timeout: '1m',
    ...more,
  });
  const brief = { max_connection_age: '200ms' };
  const providers = { tls: at('tls'), h2: at('h2'), 'brief-tls': at('tls', brief), 'brief-h2': at('h2', brief) };
  const models = Object.fromEntries(
    Object.keys(providers).map((provider) => [`${provider}/*`, { targets: [{ provider, model: '*' }] }]),
  );
  const env = { SLUICE_CA_FILE: certificate.certFile, SLUICE_BREAKER_FAILURES: '2' };
  gateway = await Gateway.start({ config: { providers, models }, env });
});

const statusOf = async (model: string, fields = {}) => {
  const reply = await gateway.chat(model, fields);
  await reply.arrayBuffer();
  return reply.status;
};

/** Responds once `count` requests are waiting, so that each has a connection of its own. */
function together(count: number): Reply {
  const waiting: (() => unknown)[] = [];
  return (response, call) => waiting.push(() => answer(response, call)) === count && waiting.forEach((go) => go());
}

test('over TLS, at most 1% of requests to a quick provider open a connection', async () => {
  const clients = 8;
  const each = (work: () => Promise<unknown>) => Promise.all(Array.from({ length: clients }, work));
  const { model } = upstream.lane(together(clients));
  await each(() => statusOf(`tls/${model}`));
  connections.tls = 0;
  await each(async () => {
    for (let i = 0; i < 100; i++) expect(await statusOf('tls/x', i % 10 ? {} : { pad: 'x'.repeat(200_000) })).toBe(200);
  });
  expect(connections.tls).toBeLessThanOrEqual((clients * 100) / 100);
});

test('stale connections cost one recorded attempt, and do not open the breaker', async () => {
  const warm = upstream.lane(together(12));
  await Promise.all(Array.from({ length: 12 }, () => statusOf(`tls/${warm.model}`)));
  const stale = new Set(warm.calls.map(({ socket }) => socket));
  const waiting: Socket[] = [];
  const { model, calls } = upstream.lane((response, call) => {
    if (!stale.has(call.socket)) answer(response, call);
    else if (waiting.push(call.socket) >= 3) for (const socket of waiting) socket.destroy();
  });
  const replies = await Promise.all([1, 2, 3].map(() => gateway.chat(`tls/${model}`)));
  for (const reply of replies)
    expect((await gateway.record(reply)).attempts).toMatchObject([
      { error_code: 'provider_connection_lost' },
      { outcome: 'ok' },
    ]);
  expect(calls).toHaveLength(6);
});

test.each(['tls', 'h2'] as const)(
  'a busy %s connection is replaced at its maximum age, and cuts nothing',
  async (kind) => {
    let finish!: () => unknown;
    const slow = upstream.lane((response, call) => (finish = () => answer(response, call)));
    const open = statusOf(`brief-${kind}/${slow.model}`);
    await eventually(() => expect(slow.calls).toHaveLength(1));
    connections[kind] = 0;
    const statuses = new Set<number>();
    while (connections[kind] < 3) statuses.add(await statusOf(`brief-${kind}/x`));
    finish();
    expect([...statuses.add(await open)]).toEqual([200]);
  },
);

describe('a call', () => {
  const LARGE = 32 * 2 ** 20;
  const transports: Transport[] = [];
  afterAll(() => transports.forEach((transport) => transport.destroy()));

  async function callerOf(server: Server, scheme: string, isHttp2 = false) {
    const config = { http2: isHttp2, ca: certificate.cert, keepAliveTimeout: 60_000, maxConnectionAge: 60_000 };
    const transport = new Transport(`${scheme}://127.0.0.1:${await listen(server)}`, config, 10_000);
    transports.push(transport);
    return async (size: number) => {
      const body = new ByteList();
      body.push(Buffer.alloc(size));
      let call!: UpstreamCall;
      const error = await new Promise<GatewayError | void>((end) => {
        call = new UpstreamCall('p', size, { head() {}, data() {}, end, fail: end });
        transport.send('POST', '/', [], body, call);
      });
      for (let i = 0; i < 4; i++) await turn();
      return { sent: call.sent, code: error?.code, inconclusive: error?.inconclusive };
    };
  }

  test('that is answered over TLS before its body is read gives up its connection', async () => {
    const sockets: Socket[] = [];
    const server = tls.createServer(certificate, (socket) => {
      sockets.push(socket.on('error', () => undefined));
      socket.once('data', () => socket.pause().write('HTTP/1.1 413 Too Large\r\ncontent-length: 0\r\n\r\n'));
    });
    const call = await callerOf(server, 'https');
    expect([await call(LARGE), await call(10)]).toMatchObject([{ sent: false, code: undefined }, { code: undefined }]);
    expect(sockets).toHaveLength(2);
  });

  test.each(['http', 'https', 'h2'])('over %s is sent only if the server may have all of it', async (kind) => {
    let readsAll = true;
    const handle = (request: any) => {
      const hangUp = () => (request.stream?.session ?? request.socket).destroy();
      if (readsAll) request.resume().once('end', hangUp);
      else request.once('readable', hangUp);
    };
    const server =
      kind === 'h2'
        ? http2.createServer(handle)
        : kind === 'http'
          ? http.createServer(handle)
          : https.createServer(certificate, handle);
    const call = await callerOf(server, kind === 'https' ? kind : 'http', kind === 'h2');
    const code = 'provider_connection_lost';
    expect([await call(10), await call(2 * 2 ** 20)]).toMatchObject(Array(2).fill({ sent: true, code }));
    readsAll = false;
    expect(await call(LARGE)).toMatchObject({ sent: false, code });
  });

  test('is not sent if TLS fails, or if an HTTP/2 server refuses its stream', async () => {
    const closing = await callerOf(
      createServer((socket) => socket.destroy()),
      'https',
    );
    expect(await closing(10)).toMatchObject({ sent: false, code: 'provider_unreachable' });
    const server = http2.createServer();
    server.on('stream', (stream) => stream.on('error', () => undefined).close(http2.constants.NGHTTP2_REFUSED_STREAM));
    expect(await (await callerOf(server, 'http', true))(10)).toMatchObject({ sent: false });
  });

  test('on a stale HTTP/2 connection retires the others too', async () => {
    const server = http2.createServer({ settings: { maxConcurrentStreams: 1 } });
    const used = new Set<unknown>();
    const waiting: http2.ServerHttp2Stream[] = [];
    server.on('stream', (stream) => {
      if (used.has(stream.session)) return stream.session!.destroy();
      used.add(stream.session);
      if (waiting.push(stream.resume()) >= 3)
        for (const one of waiting) if (!one.headersSent) one.respond({}, { endStream: true });
    });
    const call = await callerOf(server, 'http', true);
    await Promise.all([call(10), call(10), call(10)]);
    expect([await call(10), await call(10)]).toMatchObject([{ sent: true, inconclusive: true }, { code: undefined }]);
  });
});
