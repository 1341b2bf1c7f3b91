import { Secret, type FailureKind } from '@sluice/core';
import { providerMessage } from './provider-message';

const read = (text: string, kind: FailureKind = 'provider', status = 503) =>
  providerMessage(new Secret('own-key-value'), text, kind, status, { model: 'm', body: undefined });

test.each([
  ['The key own-key-value is wrong.', 'The key [redacted] is wrong.'],
  ['Incorrect API key provided: ab-12****cdef. See the docs.', 'Incorrect API key provided: [redacted]. See the docs.'],
  ['Bad key abc...xyz, or sk-other', 'Bad key [redacted], or [redacted]'],
  [`Token ${'a1'.repeat(20)} expired`, 'Token [redacted] expired'],
  ['No\n\0claude-sonnet-4-5-20250929 \ud800', 'No claude-sonnet-4-5-20250929 \ufffd'],
])('stores %j without credentials or control characters', (given, text) => {
  expect(read(given)).toEqual({ text, isContent: false });
});

test('bounds a message, and drops an empty one', () => {
  expect(read('word '.repeat(100_000))?.text).toHaveLength(500);
  expect(read(' ')).toBeUndefined();
});

test.each<[FailureKind, number, string]>([
  ['request', 400, 'No'],
  ['context_overflow', 503, 'No'],
  ['content_filter', 400, 'No'],
  ['misconfigured', 403, 'No'],
  ['provider', 500, 'No'],
  ['provider', 200, 'No'],
  ['rate_limit', 429, "Messages: [{'role': 'user'}]"],
])('treats %s with status %i and %j as content', (kind, status, text) => {
  expect(read(text, kind, status)?.isContent).toBe(true);
});
