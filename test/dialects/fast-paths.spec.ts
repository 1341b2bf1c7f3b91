import fc from 'fast-check';
import { EventTemplates, fromLatin1, toLatin1, type JsonObject } from '@sluice/dialects';
import { RequestBody } from '../../libs/dialects/src/request-body';
import { PROVIDERS, planFor, type ClientName } from '../support/codec-rig';

afterEach(() => jest.restoreAllMocks());

const character = fc.constantFrom(...' \n\t"\\/aé中😀\u00a0\u2028\0', '\ud800', 'x-anthropic-billing-header:');
const run = fc.tuple(character, fc.constantFrom(1, 2, 11, 47, 300)).map(([one, times]) => one.repeat(times));
const texts = fc.array(run, { maxLength: 5 }).map((runs) => runs.join(''));

/** Python's `json` escapes everything beyond ASCII, and PHP's escapes slashes. */
const writers = fc.constantFrom<(value: unknown) => string>(
  (value) => JSON.stringify(value),
  (value) => JSON.stringify(value, undefined, 1),
  (value) =>
    JSON.stringify(value).replace(/[/\u0080-\uffff]/g, (one) =>
      one === '/' ? '\\/' : `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`,
    ),
);

describe('texts that are copied without being decoded', () => {
  const content = (type: string) =>
    fc.oneof(texts, fc.array(fc.record({ type: fc.constant(type), text: texts }), { maxLength: 3 }));
  const turn = (type: string, ...roles: string[]) =>
    fc.record({ role: fc.constantFrom(...roles), content: content(type) });
  const list = (...items: fc.Arbitrary<object | object[]>[]) =>
    fc.array(fc.oneof(...items), { minLength: 1, maxLength: 5 }).map((all) => all.flat());
  const REQUESTS: Record<ClientName, fc.Arbitrary<object>> = {
    chat: fc.record({
      messages: list(
        turn('text', 'system', 'user', 'assistant'),
        content('text').map((result) => [
          { role: 'assistant', tool_calls: [{ id: 'c', function: { name: 'f', arguments: '{}' } }] },
          { role: 'tool', tool_call_id: 'c', content: result },
        ]),
      ),
    }),
    messages: fc.record({
      system: content('text'),
      messages: list(
        turn('text', 'system', 'user', 'assistant'),
        fc.tuple(content('text'), texts, fc.boolean()).map(([result, text, is_error]) => [
          { role: 'assistant', content: [{ type: 'tool_use', id: 'c', name: 'f', input: { text, content: text } }] },
          { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c', content: result, is_error }] },
        ]),
      ),
    }),
    responses: fc.record({
      input: list(
        turn('input_text', 'developer', 'user', 'assistant'),
        content('input_text').map((body) => ({ type: 'agent_message', content: body })),
        content('input_text').map((output) => [
          { type: 'function_call', call_id: 'c', name: 'f', arguments: '{}' },
          { type: 'function_call_output', call_id: 'c', output },
        ]),
      ),
    }),
  };

  test.each(Object.keys(REQUESTS) as ClientName[])('give the same %s translation as decoded ones', async (client) => {
    await fc.assert(
      fc.asyncProperty(REQUESTS[client], writers, fc.constantFrom(...PROVIDERS), async (request, write, provider) => {
        const json = write({ model: 'm', max_tokens: 9, ...request });
        const outcome = () => planFor(client, provider, json).then(({ body, dropped }) => ({ body, dropped }), String);
        const copied = await outcome();
        const spy = jest.spyOn(RequestBody.prototype, 'parseConversation').mockImplementation(function (
          this: RequestBody,
        ) {
          return this.parse();
        });
        const decoded = await outcome();
        spy.mockRestore();
        expect(copied).toEqual(decoded);
      }),
      { numRuns: 150 },
    );
  });

  test('keep the escapes that the client wrote', async () => {
    const written = '\\u00e9\\/'.repeat(100);
    const json = `{"model":"m","max_tokens":9,"messages":[{"role":"user","content":"${written}"}]}`;
    expect((await planFor('messages', 'openai', json)).raw).toContain(written);
  });
});

describe('an event template', () => {
  const SHAPES: ((text: string, n: number) => object)[] = [
    (content, n) => ({ choices: [{ index: 0, delta: { content }, finish_reason: null }], obfuscation: 'x'.repeat(n) }),
    (text) => ({ choices: [{ delta: { content: '', tool_calls: [{ index: 0, function: { arguments: text } }] } }] }),
    (text) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } }),
    (delta, n) => ({ type: 'response.output_text.delta', sequence_number: n, delta, logprobs: [] }),
  ];
  const pieces = fc.array(character, { minLength: 1, maxLength: 4 }).map((all) => all.join(''));

  function templatesAfter(json: string) {
    const templates = new EventTemplates();
    templates.learn(toLatin1(json), JSON.parse(json) as JsonObject);
    return templates;
  }

  test('reads the next delta as a parser does', () => {
    fc.assert(
      fc.property(fc.constantFrom(...SHAPES), writers, pieces, pieces, fc.nat(12), (shape, write, first, next, n) => {
        const template = templatesAfter(write(shape(first, 1))).match(toLatin1(write(shape(next, n))));
        expect([template?.event, template?.text]).toEqual([shape(next, n), next]);
      }),
    );
  });

  test('matches a damaged event only if a parser reads the same', () => {
    const damage = fc.constantFrom('', '"', '\\', '0', ',', '}', '\n', '\xff', '","finish_reason":"stop');
    fc.assert(
      fc.property(
        fc.constantFrom(...SHAPES),
        pieces,
        fc.nat(),
        fc.nat(2),
        damage,
        (shape, text, position, cut, added) => {
          const data = toLatin1(JSON.stringify(shape(text, 2)));
          const at = position % (data.length + 1);
          const damaged = data.slice(0, at) + added + data.slice(at + cut);
          const template = templatesAfter(JSON.stringify(shape('a', 1))).match(damaged);
          if (template !== undefined) expect(template.event).toEqual(JSON.parse(fromLatin1(damaged)));
        },
      ),
      { numRuns: 3000 },
    );
  });

  test('is not made of an event that repeats a name', () => {
    const json = '{"delta":{"text":"a"},"delta":null}';
    expect(templatesAfter(json).match(json)).toBeUndefined();
  });
});
