import { ByteList } from '@sluice/core';
import { plainRequest } from '../support/clients';
import { answerWhole, planFor, relay } from '../support/codec-rig';

const usage = { input_tokens: 1, output_tokens: 1 };
const message = (content: object[], stop_reason: string) => ({ type: 'message', content, stop_reason, usage });
const stream = (content_block: object, deltas: object[], stop_reason: string) =>
  [
    { type: 'message_start', message: { usage } },
    { type: 'content_block_start', index: 0, content_block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index: 0, delta })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ].map((event) => Buffer.from(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`));
const choices = (text: string): any[] =>
  [...text.matchAll(/^data: (\{.*)/gm)].map(([, json]) => JSON.parse(json!).choices[0]);
const chat = (fields: object, rules?: object) =>
  planFor('chat', 'anthropic', plainRequest('chat', 'm', 'Hi', fields), { rules });
const CALL = { type: 'tool_use', id: 'x', name: 'f', input: {} };

describe('the deprecated functions field', () => {
  const functions = [{ name: 'f' }];

  test('gets a function_call', async () => {
    const { plan } = await chat({ functions });
    const [choice] = JSON.parse(answerWhole(plan, message([CALL], 'tool_use')).text).choices;
    expect([choice.message.function_call, choice.message.tool_calls, choice.finish_reason]).toEqual([
      { name: 'f', arguments: '{}' },
      undefined,
      'function_call',
    ]);
  });

  test('gets a function_call in a stream', async () => {
    const { plan } = await chat({ functions, stream: true });
    const events = stream(CALL, [{ type: 'input_json_delta', partial_json: '{"a":1}' }], 'tool_use');
    const chunks = choices(relay(plan, events).text);
    expect(chunks.flatMap(({ delta }) => delta.function_call ?? [])).toEqual([
      { name: 'f', arguments: '' },
      { arguments: '{"a":1}' },
    ]);
    expect(chunks.at(-1).finish_reason).toBe('function_call');
  });
});

describe.each(['Here:\n```json\n{"a":[1]}\n```\nDone.', 'Sure. {"a":[1]} Enjoy.', '{"a":[1]}'])(
  'the text %j',
  (text) => {
    const fields = { response_format: { type: 'json_object' } };

    test('becomes bare JSON', async () => {
      const { plan } = await chat(fields, { forcedTools: false });
      const response = answerWhole(plan, message([{ type: 'text', text }], 'end_turn'));
      expect(JSON.parse(response.text).choices[0].message.content).toBe('{"a":[1]}');
    });

    test('becomes bare JSON in a stream', async () => {
      const { plan } = await chat({ ...fields, stream: true }, { forcedTools: false });
      const deltas = text.split('').map((piece) => ({ type: 'text_delta', text: piece }));
      const chunks = choices(relay(plan, stream({ type: 'text', text: '' }, deltas, 'end_turn')).text);
      expect(chunks.map(({ delta }) => delta.content ?? '').join('')).toBe('{"a":[1]}');
    });
  },
);

test('replayed thinking that is bound to its prefix may be dropped by Claude', async () => {
  const rules = { boundThinking: true, reasoning: 'effort', efforts: ['low', 'high'] };
  const first = await chat({}, rules);
  expect([first.body.thinking, first.plan.headers]).toEqual([undefined, undefined]);
  const content = [
    { type: 'thinking', thinking: 'Hm.', signature: 'abc' },
    { type: 'text', text: 'Hello.' },
  ];
  const [choice] = JSON.parse(answerWhole(first.plan, message(content, 'end_turn')).text).choices;
  const messages = [{ role: 'user', content: 'Hi' }, choice.message, { role: 'user', content: 'More' }];
  const thinking = { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } };
  const beta = 'thinking-binding-controls-2026-08-01';
  const { body, plan } = await chat({ messages }, rules);
  expect([body.thinking, plan.headers?.get('anthropic-beta')]).toEqual([thinking, beta]);
  const bedrock = await planFor('chat', 'bedrock', { model: 'm', messages }, { rules });
  expect(bedrock.body.additionalModelRequestFields).toEqual({ thinking, anthropic_beta: [beta] });
});

describe('prose where JSON was asked for by instruction', () => {
  const fields = { response_format: { type: 'json_object' } };
  const text = 'I would rather {not}.';

  test('is a failure', async () => {
    const { plan } = await chat(fields, { forcedTools: false });
    const body = ByteList.of(Buffer.from(JSON.stringify(message([{ type: 'text', text }], 'end_turn'))));
    expect(plan.readResponse(body)).toMatchObject({
      failure: { kind: 'provider', code: 'invalid_provider_answer' },
      usage: { output: expect.any(Number) },
    });
  });

  test('is relayed if the token cap cut it short', async () => {
    const { plan } = await chat(fields, { forcedTools: false });
    const response = answerWhole(plan, message([{ type: 'text', text }], 'max_tokens'));
    expect(JSON.parse(response.text).choices[0]).toMatchObject({ message: { content: text }, finish_reason: 'length' });
  });
});
