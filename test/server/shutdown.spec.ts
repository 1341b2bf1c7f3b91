import { Gateway, ROOT, refusal, scratch } from '../support/gateway';
import { RawClient, chatRequest } from '../support/raw-client';
import { Upstream, answer, hang, status } from '../support/upstream';
import { eventually, gate, sleep } from '../support/wait';
import { END, FINISH, completion, json, say, sse } from '../support/wire';

let upstream: Upstream;

beforeAll(async () => {
  upstream = await Upstream.start();
});

const start = (env = {}) => Gateway.start({ config: upstream.config, env });

async function signal(gateway: Gateway, name: NodeJS.Signals = 'SIGTERM') {
  gateway.child.kill(name);
  await eventually(() => expect(gateway.stdout).toContain('Shutting down'));
}

test.each(['SIGTERM', 'SIGINT'] as const)('%s does not wait for idle connections', async (name) => {
  const gateway = await start();
  const [used, unused] = [new RawClient(gateway.port, chatRequest('x')), new RawClient(gateway.port)];
  await used.sees(/200 OK/);
  await signal(gateway, name);
  await eventually(() => expect(gateway.child.exitCode).toBe(0));
  await Promise.all([used.closed, unused.closed]);
});

test('during the delay it is unready but alive, serves new requests, and asks clients to reconnect', async () => {
  const gateway = await start({ SLUICE_DRAIN_DELAY: '2s' });
  await signal(gateway);
  expect([(await gateway.send('/health/ready')).status, (await gateway.send('/health/live')).status]).toEqual([
    503, 200,
  ]);
  const reply = await gateway.chat('x');
  expect([reply.status, reply.headers.get('connection')]).toEqual([200, 'close']);
  expect(await gateway.exited).toBe(0);
});

test('open requests finish and are logged, while new connections are refused', async () => {
  const gateway = await start();
  const { open, opened } = gate();
  const { model, calls } = upstream.lane(async (response, call) => {
    if (call.body.stream) sse(response).write(say('one '));
    await opened;
    return call.body.stream ? response.end(say('two') + END) : answer(response, call);
  });
  const pending = Promise.all([gateway.stream(model), gateway.chat(model)]);
  await eventually(() => expect(calls).toHaveLength(2));
  await signal(gateway);
  await eventually(async () => {
    const late = new RawClient(gateway.port, 'GET /health/live HTTP/1.0\r\n\r\n');
    await late.closed;
    expect(late.received).toBe('');
  });
  open();
  expect(await pending).toMatchObject([{ text: 'one two', error: undefined }, { status: 200 }]);
  expect(await gateway.exited).toBe(0);
  expect(gateway.logs().filter(({ outcome }) => outcome === 'ok')).toHaveLength(2);
});

test('a response that is written but not yet read is not cut', async () => {
  const gateway = await start();
  const reply = await gateway.chat(upstream.lane(status(200, completion('x'.repeat(25e6)))).model);
  await signal(gateway);
  await sleep(500);
  expect((await reply.text()).length).toBeGreaterThan(25e6);
  expect(await gateway.exited).toBe(0);
});

test.each([
  ['the deadline', '300ms'],
  ['a second signal', '10m'],
])('at %s the rest end with an error, and are logged', async (_, timeout) => {
  const gateway = await start({ SLUICE_DRAIN_TIMEOUT: timeout });
  const streaming = upstream.lane((response) => sse(response).write(say('half')));
  const waiting = upstream.lane(hang);
  const flooding = upstream.lane((response) => sse(response).write(say('x'.repeat(50_000)).repeat(600)));
  const pending = Promise.all([gateway.stream(streaming.model), refusal(gateway.chat(waiting.model))]);
  new RawClient(gateway.port, chatRequest(flooding.model, { stream: true })).socket.pause();
  await eventually(() => expect([streaming, waiting, flooding].map(({ calls }) => calls.length)).toEqual([1, 1, 1]));
  await signal(gateway);
  if (timeout === '10m') await sleep(400).then(() => gateway.child.kill());
  expect(await pending).toMatchObject([
    { text: 'half', error: { code: 'shutting_down' } },
    { status: 503, code: 'shutting_down' },
  ]);
  expect(await gateway.exited).toBe(0);
  expect(gateway.logs().filter(({ error_code }) => error_code === 'shutting_down')).toHaveLength(3);
});

test('a stream that has finished is not failed for its missing usage', async () => {
  const gateway = await start({ SLUICE_DRAIN_TIMEOUT: '0' });
  const { model } = upstream.lane((response) => sse(response).write(say('all') + FINISH));
  const client = new RawClient(gateway.port, chatRequest(model, { stream: true }));
  await client.sees(/"stop"/);
  gateway.child.kill();
  await client.sees(/\[DONE\]/);
});

test('a signal to npm start reaches the gateway', async () => {
  const env = {
    PATH: process.env.PATH,
    HOME: scratch(),
    npm_config_update_notifier: 'false',
    SLUICE_CONFIG_INLINE: JSON.stringify(upstream.config),
  };
  const gateway = await Gateway.start({ command: ['npm', 'start'], cwd: ROOT, env });
  await signal(gateway);
  expect(await gateway.exited).toBe(0);
});

test('a request for the model list is waited for too', async () => {
  const gateway = await start();
  const { open, opened } = gate();
  upstream.onGet = (response) => opened.then(() => json(response, { data: [{ id: 'late' }] }));
  const pending = gateway.openai.models.list().then(({ data }) => data[0]!.id);
  await eventually(() => expect(upstream.gets).not.toEqual([]));
  await signal(gateway);
  await sleep(300);
  open();
  expect([await pending, await gateway.exited]).toEqual(['late', 0]);
});
