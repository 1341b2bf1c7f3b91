import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import * as tls from 'node:tls';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { Agent, fetch } from 'undici';
import { Gateway, HELLO, MASTER_KEY, runToEnd, scratch } from '../support/gateway';
import { Http2Client } from '../support/http2-client';
import { eventually } from '../support/wait';

const NAME = 'gateway.example.com';
const CIPHER = 'ECDHE-ECDSA-AES256-GCM-SHA384';
const FILES = { SLUICE_TLS_CERT_FILE: 'cert.pem', SLUICE_TLS_KEY_FILE: 'key.pem' };

type Pair = Awaited<ReturnType<typeof generate>>;
let first: Pair;
let renewed: Pair;
let expired: Pair;
let gateway: Gateway;

const folder = () => scratch({ 'cert.pem': first.cert, 'key.pem': first.private, 'other.pem': renewed.private });

beforeAll(async () => {
  const issue = (serial: string, dates = {}) =>
    generate([{ name: 'commonName', value: serial }], {
      ...dates,
      keyType: 'ec',
      algorithm: 'sha256',
      extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: NAME }] }],
    });
  [first, renewed] = await Promise.all([issue('first'), issue('renewed')]);
  expired = await issue('expired', { notBeforeDate: new Date('2020-01-01'), notAfterDate: new Date('2021-01-01') });
  gateway = await Gateway.start({ cwd: folder(), env: FILES, args: ['--ciphers', CIPHER] });
});

/** On a new connection, which trusts only this certificate. */
function send({ url }: Gateway, { cert }: Pair, path: string, body?: object, headers: object = {}) {
  return fetch(url + path, {
    dispatcher: new Agent({ connect: { ca: cert, servername: NAME }, pipelining: 0 }),
    method: body ? 'POST' : 'GET',
    body: body && JSON.stringify(body),
    headers: { authorization: `Bearer ${MASTER_KEY}`, 'content-type': 'application/json', ...headers },
  });
}

const overHttp2 = ({ url }: Gateway, { cert }: Pair) => new Http2Client(url, { ca: cert, servername: NAME });

/** Returns what a handshake with these options agrees on. */
async function handshake({ port }: Gateway, { cert }: Pair, options: tls.ConnectionOptions) {
  const socket = tls.connect({ host: '127.0.0.1', port, ca: cert, servername: NAME, ...options });
  await once(socket, 'secureConnect');
  const agreed = { protocol: socket.alpnProtocol, cipher: socket.getCipher().name, version: socket.getProtocol() };
  socket.destroy();
  return agreed;
}

test('HTTP/2 is negotiated, beside HTTP/1.1', async () => {
  const offers = [['h2', 'http/1.1'], ['http/1.1'], undefined];
  const agreed = await Promise.all(offers.map((ALPNProtocols) => handshake(gateway, first, { ALPNProtocols })));
  expect(agreed.map(({ protocol }) => protocol)).toEqual(['h2', 'http/1.1', false]);
  const client = overHttp2(gateway, first);
  expect((await client.chat('demo', { stream: true }).ended).text).toMatch(/data: \[DONE\]\n\n$/);
  client.session.close();
});

test('HTTP/2 calls end when their connection is reset while the gateway is writing', async () => {
  // curl leaves as soon as it is refused, while the gateway is still acknowledging its upload.
  const body = join(scratch({ body: Buffer.alloc(34e6) }), 'body');
  const args = [
    '--http2',
    '--insecure',
    '--silent',
    '--upload-file',
    body,
    '--request',
    'POST',
    '--header',
    `authorization: Bearer ${MASTER_KEY}`,
  ];
  for (let i = 0; i < 8; i++) {
    const refusal = execFileSync('curl', [...args, `${gateway.url}/v1/chat/completions`], {
      env: { PATH: '/usr/bin:/bin' },
    });
    expect(refusal.toString()).toContain('request_too_large');
  }
  // Without the reset, a refused body is read for 5 s.
  await eventually(
    async () => expect(await (await send(gateway, first, '/metrics')).text()).toMatch(/^sluice_requests_in_flight 0$/m),
    4000,
  );
});

test('wrong master keys are counted against the same address over both protocols', async () => {
  const client = overHttp2(gateway, first);
  const [body, headers] = [{ master_key: 'wrong' }, { 'x-sluice-csrf': 'none', 'x-forwarded-for': 'guesser' }];
  for (let i = 0; i < 10; i++) expect((await client.send('/admin/v1/sign-in', body, headers).ended).status).toBe(401);
  expect((await send(gateway, first, '/admin/v1/sign-in', body, headers)).status).toBe(429);
  client.session.close();
});

test('whole responses and streams are served over HTTPS, and nothing over HTTP', async () => {
  const chat = (stream: boolean) =>
    send(gateway, first, '/v1/chat/completions', { model: 'demo', messages: HELLO, stream });
  expect(await (await chat(false)).json()).toMatchObject({ object: 'chat.completion' });
  expect(await (await chat(true)).text()).toMatch(/data: \[DONE\]\n\n$/);
  await eventually(async () =>
    expect(await (await send(gateway, first, '/metrics')).text()).toMatch(/^sluice_requests_in_flight 0$/m),
  );
  await expect(fetch(`http://127.0.0.1:${gateway.port}/health/ready`)).rejects.toThrow();
});

test("the banner's command works", () => {
  const command = /^ {2}(curl .*)$/m.exec(gateway.stdout)![1]!;
  const env = { PATH: '/usr/bin:/bin', SLUICE_MASTER_KEY: MASTER_KEY };
  expect(execFileSync('sh', ['-c', command], { env, stdio: 'pipe' }).toString()).toContain('chat.completion');
});

test("the console's cookie is secure", async () => {
  const reply = await send(
    gateway,
    first,
    '/admin/v1/sign-in',
    { master_key: MASTER_KEY },
    { 'x-sluice-csrf': 'none' },
  );
  expect(reply.headers.get('set-cookie')).toMatch(/; Secure;/);
});

test('healthcheck and the other commands find it, and trust only its own certificate', async () => {
  const { cwd, port } = gateway;
  const stranger = scratch({ 'cert.pem': renewed.cert });
  const [health, keys, refused] = await Promise.all([
    runToEnd({ args: ['healthcheck'], port }),
    runToEnd({ args: ['keys', 'create', 'app'], port, cwd, env: FILES }),
    runToEnd({ args: ['keys', 'list'], port, cwd: stranger, env: FILES }),
  ]);
  expect([health.stdout, keys.code, refused.code]).toEqual(['ready\n', 0, 1]);
  expect(refused.stderr).toContain('no gateway answered at https://');
});

test('a renewed certificate is served without a restart, and half a renewal is not', async () => {
  writeFileSync(join(gateway.cwd, 'cert.pem'), renewed.cert);
  await eventually(() => expect(gateway.stdout + gateway.stderr).toContain('the old one is still in use'));
  expect((await send(gateway, first, '/health/ready')).status).toBe(200);
  writeFileSync(join(gateway.cwd, 'key.pem'), renewed.private);
  await eventually(async () => expect((await send(gateway, renewed, '/health/ready')).status).toBe(200));
  const client = overHttp2(gateway, renewed);
  expect((await client.chat('demo').ended).status).toBe(200);
  client.session.close();
});

test('an expired certificate does not replace a valid one, and is warned of at the start', async () => {
  const files = { 'cert.pem': expired.cert, 'key.pem': expired.private };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(gateway.cwd, name), text);
  await eventually(() => expect(gateway.stdout + gateway.stderr).toMatch(/still in use: \S*cert.pem expired at 2021/));
  expect((await send(gateway, renewed, '/health/ready')).status).toBe(200);
  const other = await Gateway.start({ cwd: scratch(files), env: FILES });
  await eventually(() => expect(other.stdout + other.stderr).toMatch(/not valid: \S*cert.pem expired at 2021/));
  other.child.kill();
});

test.each<[string, (pem: string) => string]>([
  ['as it is', (pem) => pem],
  ['on one line', (pem) => pem.replace(/\r?\n/g, '\\n')],
  ['in base64', (pem) => btoa(pem)],
  ['without its markers', (pem) => pem.replace(/-----.*?-----|\s/g, '')],
])('a private key that is given %s instead of its path is not printed', async (_name, spell) => {
  const env = { ...FILES, SLUICE_TLS_KEY_FILE: spell(first.private) };
  const { code, stderr } = await runToEnd({ cwd: folder(), env });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/SLUICE_TLS_KEY_FILE: expected a file's path, not its/)]);
  expect(stderr).not.toMatch(/[\w+/]{30}/);
});

test('the cipher list limits TLS 1.2, also after a renewal, and leaves TLS 1.3 on', async () => {
  expect(await handshake(gateway, renewed, { maxVersion: 'TLSv1.2' })).toMatchObject({ cipher: CIPHER });
  const other = { maxVersion: 'TLSv1.2', ciphers: 'ECDHE-ECDSA-AES128-GCM-SHA256' } as const;
  await expect(handshake(gateway, renewed, other)).rejects.toThrow(/handshake failure/);
  expect(await handshake(gateway, renewed, {})).toMatchObject({ version: 'TLSv1.3' });
});

test('a shutdown finishes an open stream, and does not wait for a stalled handshake', async () => {
  const stalled = connect(gateway.port, '127.0.0.1').on('error', () => undefined);
  await once(stalled, 'connect');
  const messages = [{ role: 'user', content: '[fake: tokens=5 pace=50]' }];
  const reply = await send(gateway, renewed, '/v1/chat/completions', { model: 'demo', messages, stream: true });
  const other = overHttp2(gateway, renewed).chat('demo', { messages, stream: true });
  await once(other.stream, 'response');
  gateway.child.kill('SIGTERM');
  expect(await reply.text()).toContain('[DONE]');
  expect((await other.ended).text).toContain('[DONE]');
  expect(await gateway.exited).toBe(0);
  stalled.destroy();
});

test.each([
  [
    'variables',
    { env: { SSL_CERTFILE_PATH: 'cert.pem', SSL_KEYFILE_PATH: 'key.pem', SLUICE_HTTP2: 'false' } },
    'http/1.1',
  ],
  ['flags', { args: ['--ssl_certfile_path', 'cert.pem', '--ssl_keyfile_path', 'key.pem', '--run_hypercorn'] }, 'h2'],
])("LiteLLM's %s turn it on", async (_name, launch, protocol) => {
  const other = await Gateway.start({ cwd: folder(), ...launch });
  expect((await send(other, first, '/health/ready')).status).toBe(200);
  expect(await handshake(other, first, { ALPNProtocols: ['h2', 'http/1.1'] })).toMatchObject({ protocol });
  other.child.kill();
});

test.each([
  [{ SSL_CERTFILE_PATH: 'cert.pem' }, 'HTTPS needs the private key'],
  [{ SLUICE_TLS_KEY_FILE: 'key.pem' }, 'HTTPS needs the certificate'],
  [{ ...FILES, SLUICE_TLS_CERT_FILE: 'absent.pem' }, 'absent.pem: cannot be read'],
  [{ SLUICE_TLS_CERT_FILE: 'key.pem', SLUICE_TLS_KEY_FILE: 'cert.pem' }, 'Swap the two settings'],
  [{ ...FILES, SLUICE_TLS_KEY_FILE: 'other.pem' }, 'is not the private key of'],
  [{ ...FILES, SLUICE_TLS_CIPHERS: 'NONE-SUCH' }, 'SLUICE_TLS_CIPHERS: expected a cipher list'],
])('%j stops the start', async (env, cause) => {
  const { code, stderr } = await runToEnd({ cwd: folder(), env });
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
});
