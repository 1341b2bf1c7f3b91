import { ByteList } from '@sluice/core';
import { quotesRequest } from './quotes-request';

const MODEL = 'claude-sonnet-4-5-20250929';
const bytes = (text: string) => ByteList.of(Buffer.from(text));
const chat = (content: string) =>
  JSON.stringify({ model: 'Overloaded', tool_choice: 'required', messages: [{ role: 'user', content }] });

test.each([
  ['a short prompt', 'Too busy for: PIN 4821', chat('PIN 4821\n')],
  [
    'part of a long prompt',
    'Dropped "merger with Initech closes…',
    chat('Note that the merger with Initech closes in May.'),
  ],
  ['text that the client escaped', 'Busy: Zoë "Z" Müller', String.raw`{"input":"Zo\u00eb \"Z\" M\u00fcller"}`],
  ['a link', 'Timed out on https://a.example/x?sig=1', chat('https://a.example/x?sig=1')],
  ['a form', 'Busy: a red fox in the snow at dusk', '--b\r\n\r\na red fox in the snow at dusk\r\n--b--'],
  ['anything in a request too large to search', 'Overloaded', chat('x'.repeat(2 ** 20))],
])('finds %s', (_, message, body) => {
  expect(quotesRequest(message, bytes(body), MODEL)).toBe(true);
});

test.each([
  ['the name that the client asked for', 'Overloaded', 'Hello'],
  ['a keyword', 'Payment is required for this user.', 'Hello'],
  ['a common phrase', 'Rate limit reached. Please try again in 2s.', 'If it fails, try again in a minute.'],
  ["the model's name", `The limit for ${MODEL} is reached.`, `You are ${MODEL}.`],
  ["the provider's docs", 'See https://docs.vendor.example/en/limits', 'Read https://docs.vendor.example/en/agent'],
])('does not count %s', (_, message, prompt) => {
  expect(quotesRequest(message, bytes(chat(prompt)), MODEL)).toBe(false);
});
