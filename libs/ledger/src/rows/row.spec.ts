import { toRow } from './row';

const START =
  '{"time":"2030-01-01T00:00:00Z","id":"r","key_id":"k","endpoint":"chat","model":"m","status":200,"outcome":"ok"';

test.each([
  ',"attempts":[{"model":"m"}]}',
  ',"attempts":[{"model":"m[1]"}]}',
  ',"attempts":[{"model":"m"}],"later":[]}',
  ',"units":{"a":1,"attempts":[1]},"attempts":[{"model":"m"}]}',
])('the attempts of a line that ends with %s are stored as JSON', (end) => {
  const line = `${START},"duration_ms":1${end}`;
  expect(JSON.parse(toRow(line).attempts)).toEqual(JSON.parse(line).attempts);
});

test('a line with an infinite number is refused', () => {
  expect(() => toRow(`${START},"duration_ms":1e999,"attempts":[]}`)).toThrow('of the wrong type');
});
