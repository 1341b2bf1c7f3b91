import fc from 'fast-check';
import { JsonReader, LONG_TEXT, MAX_DEPTH } from './json-reader';
import { JsonSyntaxError } from './json-tokens';

// These tests throw half a million syntax errors, and capturing their stacks would take most of the time.
const { stackTraceLimit } = Error;
beforeAll(() => void (Error.stackTraceLimit = 0));
afterAll(() => void (Error.stackTraceLimit = stackTraceLimit));

/** Padding sends the same text through the code path for long texts, and both paths must give the same result. */
function accepts(bytes: Buffer) {
  const marked = bytes.toString().startsWith('\ufeff') ? 3 : 0;
  const padded = Buffer.concat([bytes.subarray(0, marked), Buffer.alloc(LONG_TEXT, ' '), bytes.subarray(marked)]);
  return scans(bytes) === scans(padded) ? scans(bytes) : 'the paths disagree';
}

function scans(bytes: Buffer) {
  try {
    const reader = new JsonReader(bytes);
    reader.skipValue();
    reader.close();
    return true;
  } catch (error) {
    if (error instanceof JsonSyntaxError) return false;
    throw error;
  }
}

function parses(bytes: Buffer) {
  try {
    JSON.parse(bytes.toString().replace(/^\ufeff/, ''));
    return true;
  } catch {
    return false;
  }
}

/** Builds a value with the reader's traversal methods, so that every method is compared with `JSON.parse`. */
function build(reader: JsonReader): unknown {
  const entries = [];
  if (reader.peek() === 'object') {
    for (let more = reader.openObject(); more; more = reader.nextMember())
      entries.push([reader.readName(), build(reader)]);
    return Object.fromEntries(entries);
  }
  if (reader.peek() !== 'array') return reader.readValue();
  for (let more = reader.openArray(); more; more = reader.nextItem()) entries.push(build(reader));
  return entries;
}

const document = fc
  .tuple(
    fc.jsonValue({ stringUnit: fc.oneof(fc.constantFrom('"', '\\', '\n', 'a', 'é', '🙂', '\ud800', '\x7f', ' ')) }),
    fc.constantFrom(0, '\t', '\r\n '),
  )
  .map(([value, indent]) => JSON.stringify(value, null, indent));

test('the reader reads what JSON.parse reads', () => {
  fc.assert(
    fc.property(document, (text) => {
      expect(JSON.stringify(build(new JsonReader(Buffer.from(text))))).toBe(JSON.stringify(JSON.parse(text)));
    }),
    { numRuns: 2000 },
  );
});

test('the reader agrees with JSON.parse on damaged documents', () => {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('{}[]",:\\u0-+.eE tfn')));
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.array(byte, { maxLength: 2 })), {
    minLength: 1,
    maxLength: 3,
  });
  fc.assert(
    fc.property(document, damage, (text, edits) => {
      const bytes = [...Buffer.from(text)];
      for (const [at, removed, added] of edits) bytes.splice(at % (bytes.length + 1), removed, ...added);
      return accepts(Buffer.from(bytes)) === parses(Buffer.from(bytes));
    }),
    { numRuns: 20_000 },
  );
});

test('the reader agrees with JSON.parse on runs of tokens', () => {
  const token = fc.constantFrom(...'{}[],:"\\/-+.eE01 \n\f', '"a"', '\\u', '\\u00e9', 'true', 'false', 'null', 'nul');
  fc.assert(
    fc.property(
      fc.array(token, { maxLength: 8 }),
      (tokens) => accepts(Buffer.from(tokens.join(''))) === parses(Buffer.from(tokens.join(''))),
    ),
    { numRuns: 50_000 },
  );
});

test('the reader agrees with JSON.parse on every byte, at every position in a long string', () => {
  const disagreements = [];
  for (const before of ['', '\\']) {
    for (let at = 0; at < 16; at++) {
      for (let byte = 0; byte < 256; byte++) {
        const bytes = Buffer.from(
          `"${'x'.repeat(at)}${before}${String.fromCharCode(byte)}${'y'.repeat(15 - at)}"`,
          'latin1',
        );
        if (accepts(bytes) !== parses(bytes)) disagreements.push([before, at, byte]);
      }
    }
  }
  expect(disagreements).toEqual([]);
});

test('the reader agrees with JSON.parse on every pair of neighbouring bytes', () => {
  const disagreements = [];
  for (let pair = 0; pair < 65_536; pair++) {
    const bytes = Buffer.from(`"x${String.fromCharCode(pair >> 8, pair & 255)}yyyy"`, 'latin1');
    if (accepts(bytes) !== parses(bytes)) disagreements.push(pair);
  }
  expect(disagreements).toEqual([]);
});

test('the reader stops at exactly the stated depth', () => {
  const nested = (depth: number) => Buffer.from('['.repeat(depth) + ']'.repeat(depth));
  expect([accepts(nested(MAX_DEPTH)), accepts(nested(MAX_DEPTH + 1))]).toEqual([true, false]);
});
