import { bearer } from '../support/deployment';
import { HELLO } from '../support/gateway';
import { Guarded } from '../support/guarded';
import { EMAIL } from '../support/sensitive';
import { answer, inTurn, status } from '../support/upstream';

let rig: Guarded;
let redacting: string;

beforeAll(async () => {
  const on = (more: object) => ({ targets: [{ provider: 'a', model: '*', ...more }] });
  rig = await Guarded.start(() => ({
    guardrails: { in: { type: 'pii', apply: 'input' }, rules: { type: 'system-prompt', text: 'Be kind.' } },
    models: {
      'strict/*': on({ drop: ['seed'], rules: { dropped_fields: ['service_tier', 'max_tokens'] } }),
      'cached/*': { ...on({}), cache: {} },
    },
  }));
  redacting = await rig.keyWith('in');
});

const SECRET = `Ask ${EMAIL}`;
const BASE64 = Buffer.from(SECRET).toString('base64');
const CHAT = '/v1/chat/completions';
const user = (...content: object[]) => [{ role: 'user', content }];
const file = (file_data: string, filename?: string) => user({ type: 'file', file: { file_data, filename } });
const decoded = (raw: Buffer) =>
  raw.toString().replace(/QXNr[\w+/=]+/g, (base64) => Buffer.from(base64, 'base64').toString());

async function send(path: string, fields: object, key = redacting, prefix = '', headers = {}) {
  const { model, calls } = rig.upstream.lane();
  const init = bearer(key, headers);
  const reply = await rig.gateway.send(path, { model: prefix + model, ...fields }, init);
  return { reply, text: await reply.text(), calls };
}

const ANTHROPIC_LOOP = [
  ...HELLO,
  { role: 'assistant', content: [{ type: 'tool_use', id: 't1', name: 'read', input: {} }] },
  ...user({ type: 'tool_result', tool_use_id: 't1', content: SECRET }),
];

test.each<[string, string, object]>([
  [
    "plain text in a subagent's encrypted_content",
    '/v1/responses',
    { input: [{ type: 'agent_message', content: [{ encrypted_content: SECRET, type: 'encrypted_content' }] }] },
  ],
  ['a text file in bare base64', CHAT, { messages: file(BASE64, 'a.txt') }],
  ['a text file of a generic type', CHAT, { messages: file(`data:application/octet-stream;base64,${BASE64}`, 'a.md') }],
  ['a text file with no type', CHAT, { messages: file(`data:;base64,${BASE64}`, 'a.csv') }],
  ['an XML file', CHAT, { messages: file(`data:application/xml;base64,${BASE64}`) }],
  [
    'a YAML file',
    '/v1/responses',
    { input: user({ type: 'input_file', file_data: `data:application/x-yaml;base64,${BASE64}` }) },
  ],
  [
    "a text file in Anthropic's base64 source",
    '/v1/messages',
    {
      max_tokens: 9,
      messages: user({ type: 'document', source: { data: BASE64, type: 'base64', media_type: 'text/plain' } }),
    },
  ],
  ['a Responses body on the Chat route', CHAT, { input: SECRET }],
  ["Anthropic's blocks on the Chat route", CHAT, { messages: ANTHROPIC_LOOP }],
  ['the old functions field', CHAT, { messages: HELLO, functions: [{ name: 'f', description: SECRET }] }],
])('a guardrail redacts %s', async (_name, path, fields) => {
  const { reply, calls } = await send(path, fields);
  expect(reply.status).toBe(200);
  expect(decoded(calls[0]!.raw)).toContain('Ask [EMAIL]');
});

test('a guardrail leaves a PDF in bare base64 alone', async () => {
  const messages = file(Buffer.from(`%PDF-1.7 ${SECRET}`).toString('base64'), 'a.pdf');
  expect((await send(CHAT, { messages })).calls[0]!.body.messages).toEqual(messages);
});

test("Anthropic's blocks reach a Chat provider as calls and results", async () => {
  const { calls } = await send(CHAT, { messages: ANTHROPIC_LOOP });
  expect(calls[0]!.body.messages).toMatchObject([
    {},
    { tool_calls: [{ id: 't1' }] },
    { role: 'tool', tool_call_id: 't1' },
  ]);
});

const budgeted = async (usd: number) => (await rig.deployment.key({ budget: { usd, period: 'total' } })).key as string;

test('a text file in bare base64 is estimated as text', async () => {
  const messages = file(Buffer.from('word '.repeat(8000)).toString('base64'), 'a.txt');
  const { reply, calls } = await send(CHAT, { messages, max_tokens: 1 }, await budgeted(4));
  expect([reply.status === 200, calls.length]).toEqual([false, 0]);
});

describe('a Responses body on the Chat route', () => {
  test("gets the operator's system prompt before its own", async () => {
    const { calls } = await send(CHAT, { input: 'Hi', instructions: 'Be brief.' }, await rig.keyWith('rules'));
    expect(calls[0]!.raw.toString()).toMatch(/Be kind\..*Be brief\..*Hi/);
  });

  test("keeps its own cap, and otherwise gets a budget's", async () => {
    const key = await budgeted(1);
    expect((await send(CHAT, { input: 'Hi', max_output_tokens: 20 }, key)).calls[0]!.body.max_tokens).toBe(20);
    const { reply, calls } = await send(CHAT, { input: 'Hi' }, key);
    expect(`${calls[0]!.body.max_tokens}`).toBe(reply.headers.get('x-sluice-token-cap'));
    expect((await send(CHAT, { input: 'Hi', max_output_tokens: 90_000 }, key)).calls).toEqual([]);
  });

  test.each([
    { input: user({ type: 'input_file', file_id: 'file-other' }) },
    { input: [{ type: 'item_reference', id: 'msg_other' }] },
    { input: 'Hi', previous_response_id: 'resp_other' },
    { input: 'Hi', conversation: 'conv_other' },
  ])('cannot refer to stored objects: %j', async (fields) => {
    const { reply, calls } = await send(CHAT, fields);
    expect([[400, 404].includes(reply.status), calls]).toEqual([true, []]);
  });
});

describe('x-sluice-allow-fields', () => {
  const allowing = { 'x-sluice-allow-fields': 'seed, service_tier, temperature' };

  test('does not bring back what the operator drops', async () => {
    const { calls } = await send(
      CHAT,
      { messages: HELLO, seed: 1, service_tier: 'priority' },
      redacting,
      'strict/',
      allowing,
    );
    expect(Object.keys(calls[0]!.body)).toEqual(['model', 'messages']);
  });

  test('teaches the target nothing', async () => {
    const refused = status(400, { error: { message: "Unsupported parameter: 'max_tokens'" } });
    const { model, calls } = rig.upstream.lane(inTurn(refused, answer));
    expect((await rig.gateway.chat(model, { max_tokens: 9 }, { headers: allowing })).status).toBe(200);
    await rig.gateway.chat(model, { max_tokens: 9 });
    expect(calls.map(({ body }) => body.max_tokens)).toEqual([9, undefined, 9]);
  });

  test('is part of the cache key', async () => {
    const { model, calls } = rig.upstream.lane();
    for (const headers of [{}, {}, allowing]) await (await rig.gateway.chat(`cached/${model}`, {}, { headers })).text();
    expect(calls).toHaveLength(2);
  });
});

test('no rule removes the token cap from a translated request', async () => {
  const { calls } = await send('/v1/messages', { messages: HELLO, max_tokens: 9 }, redacting, 'strict/');
  expect(calls[0]!.body.max_tokens).toBe(9);
});
