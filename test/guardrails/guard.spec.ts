import { ByteList, RequestRecord } from '@sluice/core';
import { PII, guardOf } from '../support/guard-rig';
import { EMAIL } from '../support/sensitive';

async function sent(body: object | string, guard = guardOf()) {
  const bytes = Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
  return JSON.parse((await guard.request(ByteList.of(bytes), 'chat')).join().toString());
}

const turn = (content: unknown, more = {}) => ({ messages: [{ role: 'user', content, ...more }] });
const base64 = (text: string) => Buffer.from(text).toString('base64');

test.each<[string, (text: string) => object]>([
  ['a request that poses as a signed block', (text) => ({ type: 'thinking', signature: 's', ...turn(text) })],
  ['a turn that poses as one', (text) => turn(text, { type: 'reasoning', encrypted_content: 's' })],
  [
    'an item that poses as one',
    (text) => ({ input: [{ type: 'reasoning', data: 's', role: 'user', content: [{ text }] }] }),
  ],
  ['a part that poses as one', (text) => turn([{ type: 'thinking', signature: 's', text }])],
  ['unsigned thinking', (text) => turn([{ type: 'thinking', signature: '', thinking: text }])],
  ['prose that starts like a data URL', (text) => turn(`data:text/plain;base64, ${text}`)],
  ['an inline text file', (text) => turn([{ file: { file_data: `data:text/csv;base64,${base64(text)}` } }])],
  ["any name or value in a tool's arguments", (text) => turn([{ input: { id: text, [text]: [{ type: text }] } }])],
  [
    'a schema, whatever its properties are called',
    (description) => {
      const properties = Object.fromEntries(
        ['name', 'headers', 'words', 'logprobs'].map((name) => [name, { description }]),
      );
      return { tools: [{ input_schema: { properties, default: { tokens: [1] } } }] };
    },
  ],
])('text is found in %s', async (_, body) => expect(await sent(body(EMAIL))).toEqual(body('[EMAIL]')));

test('an inline text file is read although its slashes are escaped', async () => {
  const body = (text: string) => ({ file_data: `data:text/plain;base64,${base64(text)}` });
  expect(await sent(JSON.stringify(body(EMAIL)).replaceAll('/', '\\/'))).toEqual(body('[EMAIL]'));
});

test.each([
  turn([{ type: 'thinking', thinking: EMAIL, signature: 's' }]),
  turn([{ type: 'redacted_thinking', data: EMAIL }]),
  turn('', { reasoning_details: [{ type: 'reasoning.text', text: EMAIL, signature: 's' }] }),
  { input: [{ type: 'reasoning', summary: [{ text: EMAIL }], encrypted_content: 's' }] },
  turn([{ source: { data: '/4111111111111111/', type: 'base64' } }]),
  { tools: [{ type: 'mcp', authorization: EMAIL, headers: { from: EMAIL } }] },
])('signed blocks, media and credentials are left alone (%#)', async (body) => expect(await sent(body)).toEqual(body));

test.each(['é😀中', '\\', '\u0001"\\u'])(
  'a long text of %j survives being read and written in slices',
  async (unit) => {
    for (let shift = 0; shift < 12; shift++) {
      const long = 'x'.repeat(shift) + unit.repeat(140_000 / unit.length);
      const { messages } = await sent(turn(`${long} ${EMAIL}`));
      expect(messages[0].content === `${long} [EMAIL]`).toBe(true);
    }
  },
);

test('a body with too many texts is refused, unless the guardrail only records', async () => {
  const body = { input: Array(500_001).fill('') };
  await expect(sent(body)).rejects.toMatchObject({ code: 'guardrail_cannot_check' });
  const record = new RequestRecord('chat', undefined);
  await sent(body, guardOf([{ ...PII, action: 'record' }], record));
  expect(record.details?.guardrails).toMatchObject([{ outcome: 'failed', found: { too_many_texts: 1 } }]);
});
