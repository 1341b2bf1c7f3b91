import fc from 'fast-check';
import { Secret } from '@sluice/core';
import { KeyMatcher, presentedKeys } from './key-matcher';

const KEY = 'sk-example-0123';
const matcher = new KeyMatcher(new Secret(KEY));

test.each([
  { authorization: `Bearer ${KEY}` },
  { authorization: `bEARER   ${KEY}` },
  { 'x-api-key': KEY },
  { 'api-key': KEY },
  { authorization: 'Bearer placeholder', 'x-api-key': KEY },
])('the key is accepted in %j', (headers) => {
  expect(matcher.accepts(headers)).toBe(true);
});

test.each([
  ['no header', {}],
  ['no scheme', { authorization: KEY }],
  ['another scheme', { authorization: `Basic ${KEY}` }],
  ['an empty key', { 'x-api-key': '' }],
  ['a prefix of the key', { 'x-api-key': KEY.slice(0, -1) }],
  ['the key twice over', { 'x-api-key': KEY + KEY }],
  ['the key in capitals', { 'x-api-key': KEY.toUpperCase() }],
])('a request with %s is not accepted', (_, headers) => {
  expect(matcher.accepts(headers)).toBe(false);
});

test('a change to any one character is noticed', () => {
  fc.assert(
    fc.property(fc.nat(KEY.length - 1), fc.nat(0x1ff), (at, code) => {
      const changed = KEY.slice(0, at) + String.fromCharCode(code) + KEY.slice(at + 1);
      return matcher.accepts({ 'x-api-key': changed }) === (changed === KEY);
    }),
  );
});

test.each([
  [{}, 'missing_api_key'],
  [{ authorization: 'Bearer ', 'api-key': '' }, 'missing_api_key'],
  [{ 'x-api-key': 'sk-wrong' }, 'invalid_api_key'],
])('%j is refused as %s, without quoting a key', (headers, code) => {
  const message = expect.not.stringContaining('sk-');
  expect(() => matcher.check(headers)).toThrow(expect.objectContaining({ status: 401, code, message }));
});

test('the presented keys are listed in order of preference', () => {
  expect(presentedKeys({ 'api-key': 'c', 'x-api-key': 'b', authorization: 'Bearer a' })).toEqual(['a', 'b', 'c']);
});
