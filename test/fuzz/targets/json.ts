import assert from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import { ByteList, GatewayError } from '@sluice/core';
import { JsonFields } from '../../../libs/dialects/src/json/json-fields';
import { JsonLimitError, JsonReader, LONG_TEXT } from '../../../libs/dialects/src/json/json-reader';
import { JsonSplice } from '../../../libs/dialects/src/json/json-splice';
import { JsonSyntaxError } from '../../../libs/dialects/src/json/json-tokens';
import { parseTree } from '../../../libs/dialects/src/json/json-tree';
import { RawJson, parseKeepingRaw, writeJson } from '../../../libs/dialects/src/json/raw-json';
import { MARKS, dice, isRecord, json, parsed, reshape, split } from '../input';

export const seeds = [
  '{"a":1,"b":[true,false,null,-0.5e+3],"c":{"d":"é\\n\\u00e9\\"\\\\"}}',
  '\ufeff { "input" : { "2" : 9007199254740993, "1" : [ "a b" ] } ,\n"file_id":"sluice.1.x" }',
  `["data:${'a'.repeat(260)}"]`,
  '['.repeat(256) + ']'.repeat(256),
];
export const words = [...MARKS, '\\ud83d', '\\u', '"__proto__":', '"schema":{', '1E-', '\xef\xbb\xbf', '\t', '\r'];

const PADDING = Buffer.alloc(LONG_TEXT, ' ');

export function check(data: Buffer) {
  const bytes = reshape(data);
  const text = bytes.toString();
  const expected = parsed(text.replace(/^\ufeff/, ''));
  const accepted = accepts(bytes);
  if (accepted === 'too deep') return assert(text.split(/[[{]/).length > 257, 'refused as deep');
  assert.equal(accepted, expected !== undefined, 'the scanner and JSON.parse disagree');
  assert.equal(accepts(Buffer.concat([bytes, PADDING])), accepted, 'the scanner of long texts disagrees');

  const object = isRecord(expected) ? expected : undefined;
  const [raw, kept] = [RawJson.ofObjectText(text), parseKeepingRaw(text)];
  assert.deepEqual(raw && JSON.parse(raw.text), object);
  assert.equal(kept && plain(writeJson(kept)), object && plain(text.replace(/^\ufeff/, '')));
  if (object === undefined || !isUtf8(bytes)) return;
  assert.deepEqual(JSON.parse(writeJson(parseTree(bytes))), object);
  checkSplice(bytes, object);
}

/** The raw parser leaves out `__proto__` on purpose. */
const plain = (text: string) => json(JSON.parse(text, (name, value) => (name === '__proto__' ? undefined : value)));

function accepts(bytes: Buffer) {
  try {
    const reader = new JsonReader(bytes);
    reader.skipValue();
    reader.close();
    return true;
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    return error instanceof JsonLimitError && 'too deep';
  }
}

/** Edits to the bytes must come to the same as those edits to the parsed object. */
function checkSplice(bytes: Buffer, object: object) {
  let fields;
  try {
    fields = JsonFields.ofRequest(new JsonReader(bytes), new Set());
  } catch (error) {
    if (error instanceof GatewayError && error.code !== 'invalid_json') return;
    throw error;
  }
  const expected = new Map(Object.entries(object));
  assert.deepEqual(new Set(fields.list.map(({ name }) => name)), new Set(expected.keys()));
  if (expected.size === 0) return;
  const roll = dice(bytes);
  const source = new ByteList();
  for (const piece of split(bytes)) source.push(piece);
  const splice = new JsonSplice(source);
  const kept = fields.list[roll(expected.size)]!;
  const removed = fields.list.filter((field) => field !== kept && roll(2) === 0);
  splice.remove(fields, removed);
  for (const { name } of removed) expected.delete(name);
  for (const name of expected.has('added') ? [kept.name] : [kept.name, 'added']) {
    splice.set(fields, name, '["é"]');
    expected.set(name, ['é']);
  }
  const result = splice.apply().join().toString();
  assert.deepEqual(JSON.parse(result.replace(/^\ufeff/, '')), Object.fromEntries(expected));
}
