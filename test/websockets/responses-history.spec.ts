import { createServer } from 'node:http';
import OpenAI from 'openai';
import { Fleet, target } from '../support/fleet';
import { MASTER_KEY } from '../support/gateway';
import { listen } from '../support/upstream';
import { ResponsesSocket } from '../support/web-socket';

const NOT_FOUND = { type: 'error', error: { code: 'previous_response_not_found' } };
const ITEM = { id: 'msg_1', type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Hello' }] };
const RESPONSE = { id: 'resp_1', object: 'response', output: [], usage: { input_tokens: 1, output_tokens: 1 } };

/** The stream of a server that leaves the items out of its last event. */
const TERSE = [
  { type: 'response.created', response: { ...RESPONSE, status: 'in_progress' } },
  { type: 'response.output_item.done', output_index: 0, item: ITEM },
  { type: 'response.completed', response: { ...RESPONSE, status: 'completed' } },
].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);

let fleet: Fleet;
let openai: OpenAI;
const open = () => ResponsesSocket.open(fleet.gateway);

beforeAll(async () => {
  const port = await listen(
    createServer((request, response) => {
      request.resume();
      response.writeHead(200, { 'content-type': 'text/event-stream' }).end(TERSE.join(''));
    }),
  );
  fleet = await Fleet.start(({ providers }) => ({
    providers: { terse: { ...providers.responses, base_url: `http://127.0.0.1:${port}/v1` } },
    models: { terse: { targets: [target('terse', 'responses')] } },
  }));
  openai = new OpenAI({ apiKey: MASTER_KEY, baseURL: `${fleet.gateway.url}/v1`, maxRetries: 0 });
});

test.each([true, false])('an empty translated response can be continued (store: %s)', async (store) => {
  const client = await open();
  const settings = { model: 'anthropic', store };
  const { response } = await client.turn({ ...settings, input: 'One [fake: tokens=0]' });
  expect(response).toMatchObject({ status: 'completed', output: [] });
  const next = await client.turn({ ...settings, previous_response_id: response.id, input: 'Two [fake: tokens=2]' });
  expect(next.type).toBe('response.completed');
  expect(fleet.last.raw).toMatch(/One[^]*Two/);
});

test('an empty translated response does not fail its conversation', async () => {
  const { id } = await openai.conversations.create();
  const last = await (await open()).turn({ model: 'anthropic', conversation: id, input: '[fake: tokens=0]' });
  expect(last).toMatchObject({ type: 'response.completed', response: { output: [] } });
  expect((await openai.conversations.items.list(id)).data).toMatchObject([{ role: 'user' }]);
});

test('a response whose last event omits its output is not continued without it', async () => {
  const client = await open();
  const { response } = await client.turn({ model: 'terse', store: false, input: 'One' });
  const next = { model: 'chat', store: false, previous_response_id: response.id, input: 'Two' };
  expect(await client.turn(next)).toMatchObject(NOT_FOUND);
});

test('an unstored turn of a conversation is continued only with the conversation', async () => {
  const { id } = await openai.conversations.create({ items: [{ role: 'user', content: 'Zero' }] });
  const client = await open();
  const settings = { model: 'chat', store: false };
  const one = await client.turn({ ...settings, conversation: id, input: 'One' });
  const two = await client.turn({ ...settings, conversation: id, previous_response_id: one.response.id, input: 'Two' });
  expect(fleet.last.raw).toMatch(/Zero[^]*One[^]*Two/);
  const alone = await client.turn({ ...settings, previous_response_id: two.response.id, input: 'Three' });
  expect(alone).toMatchObject(NOT_FOUND);
});

test('a translated response has a time of completion only once it has completed', async () => {
  const client = await open();
  const { response } = await client.turn({ model: 'chat', input: 'Hi' });
  expect(client.events[0].response.completed_at).toBeNull();
  expect(response.completed_at).toBeGreaterThanOrEqual(response.created_at);
  expect(response.completed_at).toBeLessThanOrEqual(Date.now() / 1000);
  expect((await openai.responses.retrieve(response.id)).completed_at).toBe(response.completed_at);
  const cut = await openai.responses.create({ model: 'chat', input: '[fake: tokens=50]', max_output_tokens: 16 });
  expect(cut).toMatchObject({ status: 'incomplete', completed_at: null });
});
