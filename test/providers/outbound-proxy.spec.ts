import * as http from 'node:http';
import * as http2 from 'node:http2';
import * as https from 'node:https';
import { connect, createServer, type Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { Secret } from '@sluice/core';
import { Transport, createAgent } from '@sluice/http-client';
import { selfSigned, type Certificate } from '../support/certificates';
import { listen } from '../support/upstream';

let certificate: Certificate;
beforeAll(async () => (certificate = await selfSigned('localhost', '127.0.0.1')));

const respond = (_request: unknown, response: { end(text: string): unknown }) => void response.end('ok');

/** A proxy that opens a tunnel to any port on loopback, and records what it was asked for. */
async function startProxy(scheme: string) {
  const tunnels: unknown[] = [];
  const server = scheme === 'https' ? https.createServer(certificate) : http.createServer();
  server.on('connect', ({ url, headers }: http.IncomingMessage, client: Socket) => {
    tunnels.push([url, headers['proxy-authorization']]);
    const onward = connect(Number(url!.split(':')[1]), '127.0.0.1').on('error', () => client.destroy());
    client.on('error', () => onward.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(onward).pipe(client);
  });
  return { tunnels, proxy: new Secret(`${scheme}://me:p%40ss@127.0.0.1:${await listen(server)}`) };
}

/** Sends one request through a new transport, and resolves with the response's body or the error's code. */
function get(origin: string, options: object, connectTimeout = 10_000) {
  const defaults = { http2: false, keepAliveTimeout: 60_000, maxConnectionAge: 60_000, ca: certificate.cert };
  const transport = new Transport(origin, { ...defaults, ...options }, connectTimeout);
  return new Promise((resolve) => {
    let body = '';
    transport.send('GET', '/', [], undefined, {
      onConnect() {},
      onSent() {},
      onHeaders() {},
      onData: (bytes) => Boolean((body += bytes.toString())),
      onComplete: () => resolve(body),
      onError: ({ code }: NodeJS.ErrnoException) => resolve(code),
    });
  }).finally(() => transport.destroy());
}

describe.each(['http', 'https'])('through an %s proxy', (proxyScheme) => {
  const BASIC = `Basic ${btoa('me:p@ss')}`;

  test.each([
    ['http', false, () => http.createServer(respond)],
    ['https', false, () => https.createServer(certificate, respond)],
    ['http', true, () => http2.createServer(respond)],
    ['https', true, () => http2.createSecureServer(certificate, respond)],
  ])('a transport reaches an %s server (HTTP/2: %s)', async (scheme, isHttp2, create) => {
    const { proxy, tunnels } = await startProxy(proxyScheme);
    const host = `127.0.0.1:${await listen(create())}`;
    expect(await get(`${scheme}://${host}`, { proxy, http2: isHttp2 })).toBe('ok');
    expect(tunnels).toEqual([[host, BASIC]]);
  });

  test("an agent sends the server's name as SNI, and checks the certificate against it", async () => {
    const { proxy, tunnels } = await startProxy(proxyScheme);
    const port = await listen(
      https.createServer(certificate, ({ socket }, out) => out.end((socket as TLSSocket).servername)),
    );
    const agent = await createAgent({ proxy, ca: certificate.cert });
    const send = (host: string) => agent.request({ method: 'GET', origin: `https://${host}:${port}`, path: '/' });
    expect(await (await send('localhost')).body.text()).toBe('localhost');
    expect(tunnels).toEqual([[`localhost:${port}`, BASIC]]);
    await expect(send('other.test')).rejects.toMatchObject({ code: 'ERR_TLS_CERT_ALTNAME_INVALID' });
    await agent.destroy();
  });
});

test.each([
  ['refuses the tunnel', (socket: Socket) => socket.write('HTTP/1.1 403 No\r\n\r\n'), 'PROXY_REFUSED', 10_000],
  ['closes the connection', (socket: Socket) => socket.end(), 'ECONNRESET', 10_000],
  ['never responds', () => undefined, 'CONNECT_TIMEOUT', 100],
  ['opens a silent tunnel', (socket: Socket) => socket.write('HTTP/1.1 200 OK\r\n\r\n'), 'CONNECT_TIMEOUT', 100],
])('a request fails if the proxy %s', async (_what, reply, code, timeout) => {
  const port = await listen(createServer((socket) => socket.once('data', () => reply(socket))));
  expect(await get('https://localhost', { proxy: new Secret(`http://127.0.0.1:${port}`) }, timeout)).toBe(code);
});

test('a later connection resumes the TLS session of an earlier one', async () => {
  const server = https.createServer(certificate, ({ socket }, response) =>
    response.setHeader('connection', 'close').end(`${(socket as TLSSocket).isSessionReused()}`),
  );
  const origin = `https://localhost:${await listen(server)}`;
  const agent = await createAgent({ ca: certificate.cert });
  const isResumed = async () => (await agent.request({ method: 'GET', origin, path: '/' })).body.text();
  expect([await isResumed(), await isResumed()]).toEqual(['false', 'true']);
  await agent.destroy();
});
