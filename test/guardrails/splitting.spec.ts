import fc from 'fast-check';
import { ByteList, type Endpoint } from '@sluice/core';
import { EventTemplates, eventFormatOf } from '@sluice/dialects';
import { GuardrailEventFilter } from '@sluice/guardrails';
import { Redactor } from '../../libs/guardrails/src/redactor';
import { PERSONAL_DATA } from '../../libs/guardrails/src/detectors/personal-data';
import { SECRETS as SECRET_DETECTORS } from '../../libs/guardrails/src/detectors/secrets';
import { payloads } from '../support/clients';
import { PII, SECRETS, guardOf, pattern, redact } from '../support/guard-rig';
import { API_KEY, CARD, EMAIL, IBAN, JWT, PHONE, PRIVATE_KEY, noise } from '../support/sensitive';
import { DONE, FINISH, ROLE, chunk, say } from '../support/wire';

const guardrails = fc.constantFrom<(typeof PII)[]>(
  [PII],
  [SECRETS],
  [PII, SECRETS],
  [PII, SECRETS, pattern('ACME-\\d+|11|ru|😀.', '"\\')],
);
const fragment = fc.oneof(
  fc.constantFrom(EMAIL, CARD, IBAN, PHONE, API_KEY, JWT, PRIVATE_KEY, '020 7946 0958', '4111111111111111', 'ACME-12'),
  fc.constantFrom(
    'token=',
    'Bearer ',
    noise(20),
    'x://u:p@',
    PRIVATE_KEY.slice(0, 70),
    '-----',
    '\\n',
    '\\u0040',
    '\\u00',
  ),
  fc.constantFrom(...' \n"\\{}[]:,.-@+()/07aé😀中'),
  fc.constant(' '),
);
const texts = fc.array(fragment, { maxLength: 24, size: 'max' }).map((parts) => parts.join(''));
const values = fc.oneof(texts, fc.constantFrom(4111111111111111, -4111111111111111, 2.11e-11, true, null));
const escaped = (json: string) =>
  json.replace(/[@é\ud800-\udfff]/g, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`);
const jsons = fc
  .tuple(values, fc.array(values, { maxLength: 2 }), fc.boolean())
  .map(([a, b, escapes]) => (escapes ? escaped : String)(JSON.stringify({ a, b })));
const sizes = fc.oneof(fc.constant([1]), fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }));

function split(text: string, lengths: readonly number[]) {
  const pieces: string[] = [];
  for (let at = 0; at < text.length; at += pieces.at(-1)!.length)
    pieces.push(text.slice(at, at + lengths[pieces.length % lengths.length]!));
  return pieces;
}

describe('a redactor', () => {
  test('gives the same text however it is split', () => {
    fc.assert(
      fc.property(guardrails, fc.oneof(texts, jsons), sizes, (chosen, text, lengths) => {
        const redactor = guardOf(chosen).output!.redactor();
        const given = [...split(text, lengths).map((piece) => redactor.push(piece, false)), redactor.push('', true)];
        expect(given.join('')).toBe(redact(text, chosen));
      }),
      { numRuns: 1500, examples: [[[PII], '020 7946 0958:3', [1]]] },
    );
  });

  test('leaves JSON valid, and sees through its escapes', () => {
    fc.assert(
      fc.property(guardrails, jsons, (chosen, json) => {
        const decoded = JSON.stringify(JSON.parse(redact(json, chosen)));
        expect(decoded).toBe(JSON.stringify(JSON.parse(redact(JSON.stringify(JSON.parse(json)), chosen))));
      }),
    );
  });

  test('changes nothing where nothing matches', () => {
    fc.assert(fc.property(fc.oneof(texts, jsons), (text) => void expect(redact(text, [pattern('~')])).toBe(text)));
  });

  test.each([
    ['', 'Some words of plain prose. ', 32],
    ['', '没有空格的句子。', 0],
    ['', '1 ', 140],
    ['', 'a@', 900],
    ['', 'A', 8100],
    ['[', '1', 8200],
    ['{"a":"', '\\n', 8],
    [PRIVATE_KEY.slice(0, 32), `${noise(64)}\n`, 13_000],
  ])('holds back a bounded tail of text %#', (start, unit, most) => {
    const redactor = guardOf([PII, SECRETS].map((one) => ({ ...one, action: 'record' }))).output!.redactor();
    let [held, peak] = [0, 0];
    for (const piece of split(start + unit.repeat(40_000 / unit.length), [97]))
      peak = Math.max(peak, (held += piece.length - redactor.push(piece, false).length));
    expect(peak).toBeLessThanOrEqual(most);
  });
});

describe('the search for clues', () => {
  /** A redactor that runs every detector on every text. */
  const thorough = () =>
    new Redactor(
      [...PERSONAL_DATA, ...SECRET_DETECTORS].map((detector) => ({
        detector,
        clues: 0,
        redacts: true,
        found: () => undefined,
      })),
    );
  const rare = fc.constantFrom(
    ...[
      'é@пример.рф',
      "o'Âa@Âb.org",
      CARD.replaceAll(' ', '\u00a0'),
      'no93 8601 1117 947',
      '(030) 12-34-56-78',
      '01.23.45.67.89',
    ],
    ...['sk_live_', 'rk_test_', 'hf_', 'npm_', 'xoxb-', 'xapp-', 'ghp_', 'AIza', 'ya29.'].map(
      (start) => start + noise(36),
    ),
    ...['API_KEY = "', "password':'", 'Secret\\": \\"', 'bearer '].map((label) => `${label}a/b+${noise(20)}1`),
    'redis://:pa&s<s@host',
    'https://u.v:p&w@host',
  );
  const samples = fc.array(fc.oneof(rare, fragment), { maxLength: 4 }).map((parts) => parts.join(' '));
  /** Writes JSON with every `step`th character of a string escaped. */
  const quoted = (text: string, step: number) =>
    `"${text.replace(/[^]/g, (one, at: number) =>
      at % step === step - 1
        ? `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`
        : JSON.stringify(one).slice(1, -1).replace('/', '\\/'),
    )}"`;
  const steps = fc.constantFrom(1, 3, 7, 19, Infinity, Infinity);

  test('changes nothing that a redactor gives for each piece', () => {
    fc.assert(
      fc.property(fc.oneof(samples, jsons), sizes, (text, lengths) => {
        const outputs = (redactor: Redactor) => [
          ...split(text, lengths).map((piece) => redactor.push(piece, false)),
          redactor.push('', true),
        ];
        expect(outputs(guardOf().output!.redactor())).toEqual(outputs(thorough()));
      }),
      { numRuns: 600 },
    );
  });

  test('rules out no text of a body that has a match, however it is escaped', async () => {
    await fc.assert(
      fc.asyncProperty(samples, fc.option(steps), steps, async (sample, innerStep, step) => {
        const text = innerStep === null ? sample : `{"a":${quoted(sample, innerStep)}}`;
        const body = Buffer.from(`{"first":"plain words","content":${quoted(text, step)},"last":"${EMAIL}"}`);
        const redacted = JSON.parse((await guardOf().input!.json(ByteList.of(body)))!.join().toString());
        expect(redacted).toEqual({ first: 'plain words', content: thorough().push(text, true), last: '[EMAIL]' });
      }),
      { numRuns: 1000 },
    );
  });
});

const named = (events: any[]) =>
  events.map((data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`).join('');
const call = (index: number, fields: object) => chunk({ tool_calls: [{ index, ...fields }] });
const joined = (events: any[], pick: (event: any) => string | undefined) => events.map((e) => pick(e) ?? '').join('');

/** Each dialect's stream of one text and one call, and every copy of the two that a client can read from one. */
const DIALECTS = {
  chat: {
    write: (text: string[], args: string[]) =>
      ROLE +
      text.map(say).join('') +
      call(0, { id: 'c', type: 'function', function: { name: 'f', arguments: '' } }) +
      args.map((piece) => call(0, { function: { arguments: piece } })).join('') +
      FINISH +
      DONE,
    read(events: any[]) {
      expect(events.at(-1).choices[0].finish_reason).toBe('stop');
      const deltas = events.map(({ choices }) => choices[0].delta);
      return [[joined(deltas, (d) => d.content)], [joined(deltas, (d) => d.tool_calls?.[0].function.arguments)]];
    },
  },
  messages: {
    write: (text: string[], args: string[]) =>
      named([
        { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
        ...text.map((piece) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: piece } })),
        { type: 'content_block_stop', index: 0 },
        { type: 'content_block_start', index: 1, content_block: { type: 'tool_use', id: 'c', name: 'f', input: {} } },
        ...args.map((partial_json) => ({
          type: 'content_block_delta',
          index: 1,
          delta: { type: 'input_json_delta', partial_json },
        })),
        { type: 'content_block_stop', index: 1 },
        { type: 'message_stop' },
      ]),
    read(events: any[]) {
      const stop = (index: number) => events.findIndex((e) => e.type === 'content_block_stop' && e.index === index);
      return [
        [joined(events.slice(0, stop(0)), (e) => e.delta?.text)],
        [joined(events.slice(stop(0), stop(1)), (e) => e.delta?.partial_json)],
      ];
    },
  },
  responses: {
    write(text: string[], args: string[]) {
      const part = { type: 'output_text', text: text.join('') };
      const output = [
        { type: 'message', role: 'assistant', content: [part] },
        { type: 'function_call', name: 'f', arguments: args.join('') },
      ];
      const [first, second] = [{ output_index: 0, content_index: 0 }, { output_index: 1 }];
      const events = [
        ...text.map((delta) => ({ type: 'response.output_text.delta', ...first, delta, logprobs: [] })),
        { type: 'response.output_text.done', ...first, text: part.text },
        { type: 'response.content_part.done', ...first, part },
        { type: 'response.output_item.done', output_index: 0, item: output[0] },
        ...args.map((delta) => ({ type: 'response.function_call_arguments.delta', ...second, delta })),
        { type: 'response.function_call_arguments.done', ...second, arguments: args.join('') },
        { type: 'response.output_item.done', ...second, item: output[1] },
        { type: 'response.completed', response: { output } },
      ];
      return named(events.map((data, sequence_number) => ({ ...data, sequence_number })));
    },
    read(events: any[]) {
      expect(events.map((e) => e.sequence_number)).toEqual(events.map((_, i) => i));
      const [text, part, message, args, item, { response }] = events.filter((e) => e.delta === undefined);
      const deltas = (from: number, to: any) => joined(events.slice(from, events.indexOf(to)), (e) => e.delta);
      return [
        [deltas(0, text), text.text, part.part.text, message.item.content[0].text, response.output[0].content[0].text],
        [deltas(events.indexOf(message), args), args.arguments, item.item.arguments, response.output[1].arguments],
      ];
    },
  },
};

async function screened(stream: string, lengths = [Infinity], chosen = [PII, SECRETS], endpoint = 'chat') {
  const screen = new GuardrailEventFilter(guardOf(chosen).output!, eventFormatOf(endpoint as Endpoint));
  let sent = '';
  for (const piece of split(Buffer.from(stream).toString('latin1'), lengths)) sent += await screen.push(piece, false);
  return payloads(
    Buffer.from(sent + (await screen.push('', true)), 'latin1')
      .toString()
      .replaceAll('\r', ''),
  );
}

test.each(Object.entries(DIALECTS))('a %s stream gives the same text however it is split', async (name, dialect) => {
  await fc.assert(
    fc.asyncProperty(
      guardrails,
      texts,
      jsons,
      sizes,
      fc.integer({ min: 50, max: 900 }),
      async (chosen, text, args, lengths, read) => {
        const events = await screened(dialect.write(split(text, lengths), split(args, lengths)), [read], chosen, name);
        expect(dialect.read(events).map((copies) => [...new Set(copies)])).toEqual([
          [redact(text, chosen)],
          [redact(args, chosen)],
        ]);
      },
    ),
    { numRuns: 80 },
  );
});

test.each(Object.entries(DIALECTS))('a %s stream has the same events without templates', async (name, dialect) => {
  await fc.assert(
    fc.asyncProperty(guardrails, texts, jsons, sizes, async (chosen, text, args, lengths) => {
      const stream = dialect.write(split(text, lengths), split(args, lengths));
      const events = await screened(stream, [Infinity], chosen, name);
      const spy = jest.spyOn(EventTemplates.prototype, 'learn').mockReturnValue(undefined);
      const parsed = await screened(stream, [Infinity], chosen, name).finally(() => spy.mockRestore());
      expect(events).toEqual(parsed);
    }),
    { numRuns: 25 },
  );
});

describe('parallel calls in a chat stream', () => {
  const calls = async (...pieces: [number, string][]) => {
    const stream = pieces.map(([index, text]) => call(index, { function: { arguments: text } })).join('');
    return (await screened(stream + FINISH + DONE)).flatMap(({ choices }) => choices[0].delta.tool_calls ?? []);
  };
  const first = (all: any[]) => joined(all, ({ index, function: f }) => (index === 0 ? f.arguments : ''));

  test('each is whole before the next begins', async () => {
    const all = await calls([0, `{"to":"${EMAIL}"}`], [1, '{}']);
    expect(
      first(
        all.slice(
          0,
          all.findIndex(({ index }) => index === 1),
        ),
      ),
    ).toBe('{"to":"[EMAIL]"}');
  });

  test('a match is found although they are interleaved', async () => {
    expect(first(await calls([0, '{"to":"jane@exa'], [1, '{}'], [0, 'mple.com"}']))).toBe('{"to":"[EMAIL]"}');
  });
});

test('log probabilities do not give away what is held back', async () => {
  const logprobs = { content: [{ token: EMAIL, logprob: 0 }] };
  const events = await screened(
    `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content: EMAIL }, logprobs }] })}\n\n`,
  );
  expect(events.map(({ choices: [{ delta, logprobs }] }) => [delta.content, logprobs ?? null])).toEqual([
    ['', null],
    ['[EMAIL]', null],
  ]);
});
