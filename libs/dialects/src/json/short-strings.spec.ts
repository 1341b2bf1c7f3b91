import fc from 'fast-check';
import { SHORT_STRING, shortString } from './short-strings';

const read = (text: string) => shortString(Buffer.from(`"${text}"`), 1, Buffer.byteLength(text) + 1);

test('strings with the same hash are told apart', () => {
  expect(['Aa', 'BB', 'Aa', 'Aa', '', 'BB'].map(read)).toEqual(['Aa', 'BB', 'Aa', 'Aa', '', 'BB']);
});

test('every plain string is read as itself, whatever was read before', () => {
  const plain = fc.string({ unit: fc.constantFrom(...'AaBb_ 0'), maxLength: SHORT_STRING });
  fc.assert(
    fc.property(fc.array(plain, { maxLength: 50 }), (texts) => void expect(texts.map(read)).toEqual(texts)),
    { seed: 1 },
  );
});

test.each(['é', 'a\\n'])('%s is left to the full decoder', (text) => expect(read(text)).toBeUndefined());
