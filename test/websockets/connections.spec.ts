import { once } from 'node:events';
import { Agent, request, type IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { selfSigned } from '../support/certificates';
import { Deployment, EMBEDDED } from '../support/deployment';
import { Fleet, PRICE, target } from '../support/fleet';
import { Gateway, MASTER_KEY } from '../support/gateway';
import { eventually } from '../support/wait';
import { ResponsesSocket, refusedUpgrade } from '../support/web-socket';

const HI = { model: 'm', input: 'Hi' };

let fleet: Fleet;
let deployment: Deployment;
let config: object;

beforeAll(async () => {
  fleet = await Fleet.providersOnly();
  config = { providers: fleet.providers, models: { m: { targets: [target('chat', 'chat', { price: PRICE })] } } };
  const env = { SLUICE_SEND_TIMEOUT: '1s', SLUICE_HEARTBEAT_INTERVAL: '300ms', SLUICE_RECEIVE_TIMEOUT: '1s' };
  deployment = await Deployment.start(EMBEDDED, { config, env });
});

test('an upgrade with a wrong key gets an HTTP error', async () => {
  expect(await refusedUpgrade(deployment.first, 'sk-wrong')).toMatchObject({ status: 401, code: 'invalid_api_key' });
});

test('each turn has its own limits and its own row, and a revoked key ends the connection', async () => {
  const { key, id } = await deployment.key({ rpm: 2 });
  const client = await ResponsesSocket.open(deployment.first, key);
  const turns = [await client.turn(HI), await client.turn(HI)];
  expect(await client.turn(HI)).toMatchObject({ status: 429, headers: { 'retry-after': expect.any(String) } });
  const output_tokens = turns.reduce((sum, { response }) => sum + response.usage.output_tokens, 0);
  await deployment.usage(`key_id=${id}`, { requests: 2, output_tokens });
  await deployment.admin(`DELETE /keys/${id}`);
  expect(await client.turn(HI)).toMatchObject({ status: 401, error: { code: 'key_revoked' } });
  expect(await client.closed).toBe(1008);
});

test('guardrails read every turn, with the conversation that it continues', async () => {
  const { key } = await deployment.key({ guardrails: ['pii'] });
  const client = await ResponsesSocket.open(deployment.first, key);
  const { response } = await client.turn({ ...HI, store: false, input: 'Write to ann@example.com' });
  await client.turn({ ...HI, store: false, previous_response_id: response.id });
  expect(fleet.last.raw).toContain('Write to');
  expect(fleet.last.raw).not.toContain('ann@example.com');
});

test.each([
  ['leaves', 'client_closed', (client: ResponsesSocket) => client.socket.terminate()],
  ['stops reading', 'client_stalled', (client: ResponsesSocket) => client.socket.pause()],
])('a client that %s during a turn cancels it', async (_how, error_code, leave) => {
  const { key, id } = await deployment.key();
  const client = await ResponsesSocket.open(deployment.first, key);
  client.send({ ...HI, input: '[fake: tokens=1000 pace=50]' });
  await client.next(/delta/);
  leave(client);
  await eventually(() =>
    expect(deployment.first.logs().find(({ key_id }) => key_id === id)).toMatchObject({ error_code }),
  );
  await deployment.first.expectIdle();
});

test('a client that answers no ping, or never finishes a message, is cut, and an idle one is not', async () => {
  const [idle, silent, slow] = await Promise.all(
    [true, false, true].map((autoPong) => ResponsesSocket.open(deployment.first, MASTER_KEY, { autoPong })),
  );
  slow!.socket.send('{"type":"response.create",', { fin: false });
  expect([await silent!.closed, await slow!.closed]).toEqual([1006, 1006]);
  expect(await idle!.turn(HI)).toMatchObject({ type: 'response.completed' });
});

test('requests with any other Upgrade header are served as usual, on one connection', async () => {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  for (const [i, upgrade] of ['h2c', 'websocket', 'h2c'].entries()) {
    const headers = { authorization: `Bearer ${MASTER_KEY}`, connection: 'Upgrade', upgrade };
    const sent = request(`${deployment.first.url}/v1/responses`, { method: 'POST', headers, agent });
    const [response] = (await once(sent.end(JSON.stringify(HI)), 'response')) as [IncomingMessage];
    expect([JSON.parse(await text(response)).status, sent.reusedSocket]).toEqual(['completed', i > 0]);
  }
  agent.destroy();
});

test('an invalid handshake gets a 400', async () => {
  const socket = connect(deployment.first.port, '127.0.0.1');
  const headers = `host: a\r\nauthorization: Bearer ${MASTER_KEY}\r\nconnection: upgrade\r\nupgrade: websocket`;
  socket.write(`GET /v1/responses HTTP/1.1\r\n${headers}\r\n\r\n`);
  expect(await text(socket)).toMatch(/^HTTP\/1.1 400 [^]*invalid_handshake/);
});

test('over TLS, the number of sockets and their duration are limited', async () => {
  const { cert, certFile, keyFile } = await selfSigned('127.0.0.1');
  const limits = { SLUICE_MAX_WEBSOCKETS: '1', SLUICE_WEBSOCKET_MAX_DURATION: '1s' };
  const env = { SLUICE_TLS_CERT_FILE: certFile, SLUICE_TLS_KEY_FILE: keyFile, ...limits };
  const gateway = await Gateway.start({ config, env });
  const open = () => ResponsesSocket.open(gateway, MASTER_KEY, { ca: cert });
  const client = await open();
  await expect(open()).rejects.toThrow('503');
  expect(await client.turn({ ...HI, input: '[fake: tokens=15 pace=100]' })).toMatchObject({
    type: 'response.completed',
  });
  expect(await client.next()).toMatchObject({ error: { code: 'websocket_connection_limit_reached' } });
  expect(await client.closed).toBe(1000);
  await eventually(open);
});

test('a shutdown lets a turn finish, and tells every client to reconnect', async () => {
  const gateway = await Gateway.start({ config, env: { SLUICE_DRAIN_DELAY: '0s' } });
  const [idle, busy] = await Promise.all([ResponsesSocket.open(gateway), ResponsesSocket.open(gateway)]);
  busy.send({ ...HI, input: '[fake: tokens=10 pace=50]' });
  await busy.next(/delta/);
  gateway.child.kill('SIGTERM');
  expect(await busy.next()).toMatchObject({ type: 'response.completed' });
  for (const client of [idle, busy]) {
    expect(await client.next()).toMatchObject({ status: 503, error: { code: 'shutting_down' } });
    expect(await client.closed).toBe(1012);
  }
  expect(await gateway.exited).toBe(0);
});
