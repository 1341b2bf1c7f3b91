import fc from 'fast-check';
import { StopMatcher, compileStops } from './stop-matcher';

const text = (minLength: number) => fc.string({ unit: fc.constantFrom('a', 'b', 'c'), minLength, maxLength: 5 });

test('text is cut at the sequence that ends first, however the text is split', () => {
  fc.assert(
    fc.property(fc.array(text(1), { maxLength: 3 }), fc.array(text(0)), (stops, pieces) => {
      const whole = pieces.join('');
      const [first] = stops
        .map((stop) => ({ start: whole.indexOf(stop), end: whole.indexOf(stop) + stop.length }))
        .filter(({ start }) => start >= 0)
        .sort((a, b) => a.end - b.end || a.start - b.start);
      const matcher = new StopMatcher(compileStops(stops));
      expect(pieces.map((piece) => matcher.push(piece)).join('') + matcher.flush()).toBe(whole.slice(0, first?.start));
    }),
  );
});

test('too many sequences are refused', () => {
  expect(() => compileStops(Array(65).fill('a'))).toThrow(/64 stop sequences/);
});
