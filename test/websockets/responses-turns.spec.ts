import OpenAI from 'openai';
import { ResponsesWS } from 'openai/resources/responses/ws';
import { Fleet, target } from '../support/fleet';
import { MASTER_KEY } from '../support/gateway';
import { ResponsesSocket } from '../support/web-socket';

const KINDS = ['chat', 'responses', 'anthropic', 'gemini', 'bedrock'];
const WEATHER = { type: 'function', name: 'weather', parameters: { type: 'object', properties: {} } };

let fleet: Fleet;
const open = () => ResponsesSocket.open(fleet.gateway);

beforeAll(async () => {
  fleet = await Fleet.start(
    (started) => ({
      providers: { down: started.scripted('chat', 'status=503') },
      models: {
        down: { targets: [target('down', 'chat')] },
        backed: { targets: [target('down', 'chat')], fallbacks: ['anthropic'] },
      },
    }),
    { SLUICE_MAX_BODY_SIZE: '64KiB' },
  );
});

test.each(KINDS)(
  'a tool loop with reasoning continues on its connection for %s, with nothing stored',
  async (model) => {
    const client = await open();
    const settings = { model, store: false, tools: [WEATHER], reasoning: { effort: 'low' } };
    const first = await client.turn({ ...settings, input: 'Où? [fake: tool=weather]' });
    const { call_id } = first.response.output.find(({ type }: any) => type === 'function_call');
    const input = [{ type: 'function_call_output', call_id, output: 'sunny ☀' }];
    const second = await client.turn({ ...settings, previous_response_id: first.response.id, input });
    expect(second).toMatchObject({ type: 'response.completed', response: { previous_response_id: first.response.id } });
    const third = await client.turn({ ...settings, previous_response_id: second.response.id, input: 'And later?' });
    expect(third.type).toBe('response.completed');
    expect(fleet.last.raw).toMatch(/Où\?[^]*sunny ☀[^]*Results[^]*And later\?/);
    expect(fleet.last.body).not.toHaveProperty('previous_response_id');
    expect(fleet.last.body).not.toHaveProperty('type');
  },
);

test('the official client gets the events of a turn', async () => {
  const socket = new ResponsesWS(new OpenAI({ apiKey: MASTER_KEY, baseURL: `${fleet.gateway.url}/v1` }));
  let text = '';
  socket.on('response.output_text.delta', ({ delta }) => (text += delta));
  socket.send({ type: 'response.create', model: 'anthropic', input: 'Hi' });
  const { response } = await socket.emitted('response.completed');
  expect(response.output.at(-1)).toMatchObject({ content: [{ text: expect.stringMatching(/\w/) }] });
  expect(response.output.at(-1)).toMatchObject({ content: [{ text }] });
  socket.close();
});

test.each(['responses', 'anthropic'])('a stored response of %s continues on another connection', async (model) => {
  const { response } = await (await open()).turn({ model, input: 'One' });
  const client = await open();
  const second = await client.turn({ model, store: false, previous_response_id: response.id, input: 'Two' });
  const third = await client.turn({ model, store: false, previous_response_id: second.response.id, input: 'Three' });
  expect(third.type).toBe('response.completed');
  expect(fleet.last.raw).toMatch(/Two[^]*Three/);
  if (model === 'responses') expect(fleet.last.body.previous_response_id).toBe(response.id);
  else expect(fleet.last.raw).toMatch(/One[^]*Two/);
});

test.each(['responses', 'chat'])('an unstored response of %s is known only to its connection', async (model) => {
  const client = await open();
  const { response } = await client.turn({ model, store: false, input: 'Secret' });
  const next = { model, store: false, previous_response_id: response.id, input: 'Again' };
  const notFound = { type: 'error', error: { code: 'previous_response_not_found' } };
  expect(await (await open()).turn(next)).toMatchObject(notFound);
  const orphan = [{ type: 'function_call_output', call_id: 'call_none', output: '' }];
  expect(await client.turn({ ...next, input: orphan })).toMatchObject({ status: 400, error: { param: 'input' } });
  expect(await client.turn(next)).toMatchObject(notFound);
});

test('a warm-up reaches no provider, and its input begins the next turn', async () => {
  const client = await open();
  const before = fleet.seen.length;
  const { response } = await client.turn({ model: 'responses', generate: false, input: 'Early' });
  expect([response.output, response.usage.total_tokens, fleet.seen.length]).toEqual([[], 0, before]);
  await client.turn({ model: 'responses', previous_response_id: response.id, input: [] });
  expect(fleet.last.body.input).toEqual([{ type: 'message', role: 'user', content: 'Early' }]);
});

test('turns that are sent together run in order, and each can fail or fall back alone', async () => {
  const client = await open();
  for (const model of ['down', 'backed', 'absent', 'chat']) client.send({ model, input: 'Hi' });
  const ends = [await client.next(), await client.next(), await client.next(), await client.next()];
  expect(ends).toMatchObject([
    { type: 'error', status: 502, headers: { 'x-request-id': expect.any(String) } },
    { type: 'response.completed' },
    { type: 'error', status: 404, error: { code: 'model_not_found' } },
    { type: 'response.completed' },
  ]);
});

test.each(['responses', 'gemini'])('a stream that %s cuts ends its turn with one failure', async (model) => {
  const client = await open();
  expect(await client.turn({ model, input: '[fake: tokens=20 cut=8]' })).toMatchObject({ type: 'response.failed' });
  expect(await client.turn({ model, input: 'Hi' })).toMatchObject({ type: 'response.completed' });
});

test.each([
  ['{"type":', 'invalid_json'],
  ['[]', 'invalid_json'],
  ['{}', 'missing_field'],
  ['{"type":"response.append"}', 'unsupported_event'],
  ['{"type":"response.create"}', 'missing_field'],
  ['{"type":"response.create","model":"chat","input":"Hi","stream_id":"a"}', 'unsupported_request'],
  ['{"type":"response.create","model":"responses","input":"Hi","background":true}', 'unsupported_request'],
  ['{"type":"response.create","model":"chat","Model":"gemini","input":"Hi"}', 'ambiguous_field'],
])('%s gets the error %s, and the connection stays usable', async (message, code) => {
  const client = await open();
  client.socket.send(message);
  expect(await client.next()).toMatchObject({ type: 'error', status: 400, error: { code } });
  expect(await client.turn({ model: 'chat', input: 'Hi' })).toMatchObject({ type: 'response.completed' });
});

test('steering is refused with its input, and the response goes on', async () => {
  const client = await open();
  client.send({ model: 'responses', input: '[fake: tokens=10 pace=30]' });
  const { response } = await client.next(/created/);
  client.send({ type: 'response.steer', previous_response_id: response.id, input: 'Stop' });
  expect(await client.next(/steer/)).toMatchObject({
    type: 'response.steer.failed',
    steer: { previous_response_id: response.id, input: 'Stop' },
    error: { code: 'steering_not_supported' },
  });
  expect(await client.next()).toMatchObject({ type: 'response.completed' });
});

test('a message and a conversation have the limit of a body', async () => {
  const client = await open();
  const fields = { model: 'chat', store: false, input: 'word '.repeat(8000) };
  const { response } = await client.turn(fields);
  expect(await client.turn({ ...fields, previous_response_id: response.id })).toMatchObject({ status: 413 });
  client.send({ ...fields, input: fields.input.repeat(2) });
  expect(await client.closed).toBe(1009);
});

test('too many waiting messages close the connection', async () => {
  const client = await open();
  for (let i = 0; i < 18; i++) client.send({ model: 'chat', input: '[fake: tokens=50 pace=100]' });
  expect(await client.next()).toMatchObject({ error: { code: 'too_many_waiting_messages' } });
  expect(await client.closed).toBe(1008);
  await fleet.gateway.expectIdle();
});
