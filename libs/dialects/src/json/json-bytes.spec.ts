import { writeJsonBytes } from './json-bytes';
import { RawJson, writeJson } from './raw-json';

test.each([0, 1, 2, 3, 4, 5])('long strings are written in slices, to the same bytes, at offset %d', (offset) => {
  const long = 'a'.repeat(offset) + '😀"\0\ud800\\'.repeat(100_000);
  const value = { short: '\0', list: [long, 1, long.slice(0, 512 * 1024)], raw: new RawJson('{"1":1e400}'), long };
  const bytes = writeJsonBytes(value);
  expect(Math.max(...bytes.pieces.map(({ length }) => length))).toBeLessThan(2 ** 20);
  expect(bytes.join().equals(Buffer.from(writeJson(value)))).toBe(true);
});

test('a body with no long string is one piece', () => {
  expect(writeJsonBytes({ text: 'é\0' }).pieces).toEqual([Buffer.from('{"text":"é\\u0000"}')]);
});
