import { answerWhole, planFor, relay, type ClientName } from '../support/codec-rig';

const messages = [{ role: 'user', content: 'Hi' }];
const noStops = { rules: { stopSequences: false } };
const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;
const delta = (fields: object, finish_reason: string | null = null, index = 0) =>
  event({ choices: [{ index, delta: fields, finish_reason }] });
const say = (content: string, index = 0) => delta({ content }, null, index);
const call = (text: string) =>
  delta({ tool_calls: [{ index: 0, id: 'c', function: { name: 'lookup', arguments: text } }] });
const END = `${event({ choices: [], usage: { prompt_tokens: 5, completion_tokens: 50 } })}data: [DONE]\n\n`;
const textOf = (stream: string) =>
  [...stream.matchAll(/"(?:content|text)":"([^"]*)"/g)].map((match) => match[1]).join('');

async function stream(client: ClientName, fields: object, events: string) {
  const { plan } = await planFor(
    client,
    'openai',
    { model: 'm', messages, max_tokens: 99, stream: true, ...fields },
    noStops,
  );
  return relay(plan, [Buffer.from(events)]);
}

describe.each([
  ['chat', { stop: 'END' }, '"finish_reason":"stop"'],
  ['messages', { stop_sequences: ['END'] }, '"stop_sequence":"END"'],
] as const)('a %s client', (client, stop, reason) => {
  test('gets nothing after a stop sequence, and is billed for everything', async () => {
    const events =
      delta({ reasoning_content: 'END' }) + say('né E') + say('ND more') + call('{}') + delta({}, 'tool_calls') + END;
    const { text, usage } = await stream(client, stop, events);
    expect([textOf(text), usage?.output]).toEqual(['né ', 50]);
    expect(text).toContain(reason);
    expect(text).not.toContain('lookup');
  });

  test('gets held-back text at the end of a stream with no finish reason', async () => {
    const { text, error } = await stream(client, stop, say('the ') + say('EN') + END);
    expect([textOf(text), error]).toEqual(['the EN', undefined]);
  });

  test('gets an error unless a stream with no finish reason is whole', async () => {
    expect((await stream(client, {}, say('a') + call('{"a":1}') + END)).text).toMatch(/_reason":"tool_(calls|use)"/);
    for (const cut of [say('a') + call('{"a":') + END, `${say('a')}data: [DONE]\n\n`])
      expect((await stream(client, {}, cut)).error?.code).toBe('stream_incomplete');
  });
});

test('each choice stops by itself', async () => {
  const events = say('aE') + say('ND', 1) + say('NDx') + delta({}, 'length') + delta({}, 'length', 1) + END;
  const { text } = await stream('chat', { stop: ['END'], n: 2 }, events);
  expect([textOf(text), text.match(/stop|length/g)]).toEqual(['aND', ['stop', 'length']]);
});

test('a Messages response that passes through is stopped, streamed or not', async () => {
  const request = { model: 'm', messages, max_tokens: 99, stop_sequences: ['END'] };
  const usage = { input_tokens: 5, output_tokens: 50 };
  const whole = await planFor('messages', 'anthropic', request, noStops);
  const content = [
    { type: 'text', text: 'a END b' },
    { type: 'tool_use', input: {} },
  ];
  expect(whole.body.stop_sequences).toBeUndefined();
  expect(JSON.parse(answerWhole(whole.plan, { content, usage }).text)).toEqual({
    content: [{ type: 'text', text: 'a ' }],
    usage,
    stop_reason: 'stop_sequence',
    stop_sequence: 'END',
  });
  const events = [
    { type: 'message_start', message: { usage } },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    ...['a E', 'ND b'].map((text) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
  const { plan } = await planFor('messages', 'anthropic', { ...request, stream: true }, noStops);
  const { text } = relay(
    plan,
    events.map((data) => Buffer.from(`event: ${data.type}\n${event(data)}`)),
  );
  expect([textOf(text), text.match(/event: content_block_stop/g)?.length]).toEqual(['a ', 1]);
  expect(text).toContain('"stop_sequence":"END"');
});
