import { RawJson } from '../json/raw-json';
import { Dropped } from './dropped';
import { isOpenaiStrict } from './openai-schema';
import { withObjectRoot } from './schema';
import { withPlainReferences, withoutReferences } from './schema-references';

const ref = (name: string | number) => ({ $ref: `#/$defs/${name}` });
const chain = (length: number, link: (next: object) => object) =>
  Object.fromEntries(
    Array.from({ length: length + 1 }, (_, i) => [i, i < length ? link(ref(i + 1)) : { properties: { last: {} } }]),
  );

test('a long chain of unions that doubles at each step keeps its properties', () => {
  const schema = RawJson.of({ ...ref(0), $defs: chain(20_000, (next) => ({ anyOf: [next, next] })) });
  expect(JSON.parse(withObjectRoot(schema, new Dropped()).text).properties).toEqual({ last: {} });
});

test('the names that allOf requires stay required inside a union', () => {
  const schema = { anyOf: [{ allOf: [{ required: ['a'] }, { required: ['b'] }] }, { required: ['a', 'c'] }] };
  expect(JSON.parse(withObjectRoot(RawJson.of(schema), new Dropped()).text).required).toEqual(['a']);
});

test.each([
  ['recursive', { properties: { a: { $ref: '#' } } }],
  ['explosive', { ...ref(0), $defs: chain(14, (next) => ({ properties: { a: next, b: next } })) }],
])('a %s schema keeps its references', (_name, schema) => {
  expect(withoutReferences(RawJson.of(schema)).text).toBe(JSON.stringify(schema));
});

test('a reference to the root, or into definitions, moves into $defs', () => {
  const schema = { properties: { a: { $ref: '#' }, b: { $ref: '#/definitions/b' } }, definitions: { b: {} } };
  const properties = { a: ref('ref0'), b: ref('ref1') };
  expect(JSON.parse(withPlainReferences(RawJson.of(schema), new Dropped()).text)).toEqual({
    properties,
    $defs: { ref0: { properties }, ref1: {} },
  });
});

test.each([
  [250, 100, true],
  [300, 50, true],
  [300, 51, false],
])('an enum of %i values of %i characters is strict: %s', (length, size, isStrict) => {
  const values = Array.from({ length }, (_, i) => String(i).padEnd(size, 'x'));
  const properties = { a: { type: 'string', enum: values } };
  const schema = { type: 'object', properties, required: ['a'], additionalProperties: false };
  expect(isOpenaiStrict(RawJson.of(schema))).toBe(isStrict);
});
