import fc from 'fast-check';
import { ModelPattern } from './model-pattern';
import { PatternIndex } from './pattern-index';

const spelt = (maxLength: number, ...letters: string[]) => fc.string({ unit: fc.constantFrom(...letters), maxLength });
const wildcard = fc.tuple(spelt(3, 'a', 'b'), spelt(3, 'a', 'b', '*')).map((ends) => new ModelPattern(ends.join('*')));

function indexOf(patterns: ModelPattern[]) {
  const index = new PatternIndex<number>();
  patterns.forEach((pattern, i) => index.add(pattern, i));
  return index;
}

test('it finds what trying every pattern would, the most specific first', () => {
  fc.assert(
    fc.property(fc.array(wildcard, { maxLength: 12 }), spelt(7, 'a', 'b'), (patterns, name) => {
      const best = patterns.toSorted((a, b) => b.specificity - a.specificity).find((pattern) => pattern.match(name));
      expect(indexOf(patterns).find(name)).toEqual(
        best && { value: patterns.indexOf(best), captures: best.match(name) },
      );
    }),
    { numRuns: 3000 },
  );
});

test.each([
  ['team-N/*', 'team-700/x'],
  ['*@team-N', 'x@team-700'],
  ['openai/*@team-N', 'openai/x@team-700'],
])('of a thousand patterns like %s, one is tried', (text, name) => {
  const index = indexOf(Array.from({ length: 1000 }, (_, i) => new ModelPattern(text.replace('N', `${i}`))));
  const match = jest.spyOn(ModelPattern.prototype, 'match');
  expect(index.find(name)).toEqual({ value: 700, captures: ['x'] });
  expect(match).toHaveBeenCalledTimes(1);
  match.mockRestore();
});
