import { createServer, type Socket } from 'node:net';
import { setImmediate as turn } from 'node:timers/promises';
import { createConnector, type Connector } from '../../libs/http-client/src/connector';
import { Http1Pool } from '../../libs/http-client/src/http1/pool';
import { listen } from '../support/upstream';
import { eventually } from '../support/wait';

const OK = 'HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok';
const pools: Http1Pool[] = [];
afterAll(() => pools.forEach((pool) => pool.destroy()));

/** A server of raw bytes. `reply` is called at the end of each request's head. */
async function rig(reply: (socket: Socket, count: number) => unknown, sharesReads = true) {
  const sockets: Socket[] = [];
  const seen = { text: '', heads: 0 };
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.push(socket);
    socket.on('data', (bytes) => {
      seen.text += bytes.toString('latin1');
      if (bytes.includes(' HTTP/1.1\r\n')) reply(socket, seen.heads++);
    });
  });
  const origin = `http://127.0.0.1:${await listen(server)}`;
  const direct = createConnector({}, 10_000);
  const connect: Connector = (url, onread) => direct(url, sharesReads ? onread : undefined);
  const pool = new Http1Pool(new URL(origin), { connect, keepAliveTimeout: 60_000, maxConnectionAge: 600_000 });
  pools.push(pool);
  const call = async (options: object = {}) => {
    const result = await new Promise<any>((resolve) => {
      const got = { status: 0, headers: [] as readonly string[], body: '' };
      pool.dispatch(
        { method: 'POST', path: '/', headers: [], body: Buffer.from('{}'), ...options },
        {
          onConnect: () => undefined,
          onSent: () => undefined,
          onHeaders: (status, headers) => Object.assign(got, { status, headers }),
          onData: (bytes) => Boolean((got.body += bytes.toString())),
          onComplete: () => resolve(got),
          onError: ({ code }: any) => resolve({ ...got, error: code }),
        },
      );
    });
    await turn();
    return result;
  };
  return { call, sockets, seen, pool };
}

const many = Array.from({ length: 100 }, (_, i) => `h${i}: v\r\n`).join('');

describe.each([true, false])('with shared reads: %s', (sharesReads) => {
  test.each([
    ['a length', OK, 2],
    ['interim answers', `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nlink: a\r\n\r\n${OK}`, 2],
    [
      'chunks and a trailer',
      'HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n1\r\no\r\n1;x=y\r\nk\r\n0\r\nt: 1\r\n\r\n',
      2,
    ],
    ['a hundred headers', OK.replace('content', `${many}content`), 202],
  ])('a response with %s is read alike, whole and byte by byte, on one connection', async (_what, text, headers) => {
    const { call, sockets } = await rig(async (socket, count) => {
      for (const piece of count === 1 ? text : [text]) await (socket.write(piece), turn());
    }, sharesReads);
    for (let i = 0; i < 3; i++) {
      const got = await call();
      expect([got.status, got.headers.length, got.body, got.error]).toEqual([200, headers, 'ok', undefined]);
    }
    expect(sockets).toHaveLength(1);
  });

  test('a paused response stops the reading, and loses nothing', async () => {
    const size = 64 * 2 ** 20;
    const head = `HTTP/1.1 200 OK\r\ncontent-length: ${size}\r\n\r\n`;
    const { pool, sockets } = await rig((socket) => socket.write(head + 'x'.repeat(size)), sharesReads);
    const state = { bytes: 0, flows: false, resume: () => undefined as void, end: '' };
    pool.dispatch(
      { method: 'GET', path: '/', headers: [], body: undefined },
      {
        onConnect: () => undefined,
        onSent: () => undefined,
        onHeaders: (_status, _headers, resume) => (state.resume = resume),
        onData: ({ length }) => ((state.bytes += length), state.flows),
        onComplete: () => (state.end = 'complete'),
        onError: () => (state.end = 'error'),
      },
    );
    await eventually(() => expect(state.bytes).toBeGreaterThan(0));
    for (let i = 0; i < 100; i++) await turn();
    expect([state.bytes <= 2 ** 17, sockets[0]!.writableLength > 0]).toEqual([true, true]);
    state.flows = true;
    state.resume();
    await eventually(() => expect([state.end, state.bytes]).toEqual(['complete', size]));
  });
});

test.each([
  ['a second answer', OK + OK.replace('ok', 'no')],
  ['the start of a second answer', `${OK}HTTP/1`],
  ['rubbish after its answer', `${OK}rubbish`],
  ['connection: close', OK.replace('content', 'Connection: Close\r\ncontent')],
  ['HTTP/1.0', OK.replace('1.1', '1.0')],
  ['a keep-alive too short to trust', OK.replace('content', 'Keep-Alive: timeout=2, max=9\r\ncontent')],
])('a connection that has sent %s is not used again', async (_what, text) => {
  const { call, sockets } = await rig((socket) => socket.write(text));
  expect([(await call()).body, (await call()).body, sockets.length]).toEqual(['ok', 'ok', 2]);
});

test('an idle connection that speaks or closes is dropped, and one whose time is up is closed', async () => {
  const { call, sockets } = await rig((socket) =>
    socket.write(OK.replace('content', 'keep-alive: timeout=3\r\ncontent')),
  );
  for (const act of [
    (socket: Socket) => socket.write(OK.replace('ok', 'no')),
    (socket: Socket) => socket.end(),
    () => 0,
  ]) {
    expect((await call()).body).toBe('ok');
    act(sockets.at(-1)!);
    await eventually(() => expect(sockets.at(-1)!.destroyed).toBe(true));
  }
  expect(sockets).toHaveLength(3);
});

test.each([
  ['HTTP/1.1 200 OK\r\n\r\nok', undefined],
  ['', 'CLOSED_BY_PEER'],
  ['HTTP/1.1 100 Continue\r\n\r\n', 'CLOSED_BY_PEER'],
  [OK.slice(0, -1), 'CLOSED_BY_PEER'],
  ['HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n2\r\nok\r\n', 'CLOSED_BY_PEER'],
  ['HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\nzz\r\n', 'HPE_INVALID_CHUNK_SIZE'],
  ['HTTP/1.1 200 OK\r\ncontent-length: 2\r\ncontent-length: 3\r\n\r\nok', 'HPE_UNEXPECTED_CONTENT_LENGTH'],
  ['HTTP/1.1 101 Switching\r\nconnection: upgrade\r\nupgrade: x\r\n\r\n', 'UNEXPECTED_STATUS'],
  ['HTTP/1.1 000 None\r\n\r\n', 'UNEXPECTED_STATUS'],
  [`HTTP/1.1 200 OK\r\nx: ${'x'.repeat(20_000)}\r\n\r\n`, 'HPE_HEADER_OVERFLOW'],
  ['SSH-2.0-OpenSSH\r\n', 'HPE_INVALID_CONSTANT'],
])('a response that ends with its connection succeeds only if it is whole (%#)', async (text, error) => {
  const { call } = await rig((socket) => socket.end(text));
  expect((await call()).error).toEqual(error);
});

test.each([
  [{ path: '/a b' }, 'INVALID_PATH'],
  [{ path: '/\u010d\u010a' }, 'INVALID_PATH'],
  [{ headers: ['x', 'a\r\nb: c'] }, 'INVALID_HEADER'],
  [{ headers: ['x', '\u010d\u010a'] }, 'INVALID_HEADER'],
  [{ headers: ['x: y', 'a'] }, 'INVALID_HEADER'],
])('a request with %j is never written', async (options, error) => {
  const { call, seen } = await rig((socket) => socket.write(OK));
  expect([(await call(options)).error, (await call()).body, seen.heads]).toEqual([error, 'ok', 1]);
});

describe('a body that is still arriving', () => {
  async function* pieces(...texts: (string | Error | Promise<unknown>)[]) {
    for (const text of texts) {
      if (text instanceof Error) throw text;
      if (typeof text === 'string') yield Buffer.from(text);
      else await text;
    }
  }

  test('goes in chunks if its length is not known', async () => {
    const { call, seen, sockets } = await rig(() => undefined);
    const done = call({ body: pieces('ab', '', 'c'.repeat(17)) });
    await eventually(() => expect(seen.text).toMatch(/chunked\r\n\r\n2\r\nab\r\n11\r\nc{17}\r\n0\r\n\r\n$/));
    sockets[0]!.write(OK);
    expect((await done).body).toBe('ok');
  });

  test.each([
    [['ab'], 'BODY_LENGTH_MISMATCH'],
    [['ab', 'cd'], 'BODY_LENGTH_MISMATCH'],
    [['ab', Object.assign(new Error(), { code: 'GONE' })], 'GONE'],
  ])('of %j fails when 3 bytes were declared', async (given, error) => {
    const { call } = await rig(() => undefined);
    expect((await call({ headers: ['content-length', '3'], body: pieces(...given) })).error).toBe(error);
  });

  test('can be answered early, and its connection is then given up', async () => {
    const { call, sockets } = await rig((socket) => socket.write(OK));
    expect((await call({ body: pieces('ab', new Promise(() => undefined)) })).body).toBe('ok');
    expect([(await call()).body, sockets.length]).toEqual(['ok', 2]);
  });
});
