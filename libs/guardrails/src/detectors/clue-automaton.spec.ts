import fc from 'fast-check';
import { ClueAutomaton } from './clue-automaton';

const GROUPS = [[/ab?c/], [/a[bc]*d/i, /dd/], [/cabcab/]];

test('finds the groups that regular expressions find, wherever the bytes are split', () => {
  const automaton = new ClueAutomaton(GROUPS);
  const texts = fc
    .array(fc.constantFrom(...'abbcdA \\', 'cab', 'bbbbbb'), { maxLength: 12 })
    .map((all) => all.join(''));
  fc.assert(
    fc.property(texts, fc.nat(), (text, position) => {
      const expected = GROUPS.reduce(
        (flags, clues, i) => flags | (Number(clues.some((clue) => clue.test(text.replaceAll('\\', '')))) << i),
        0,
      );
      const [bytes, search, cut] = [Buffer.from(text), automaton.newSearch(), position % (text.length + 1)];
      const found =
        automaton.searchBytes(search, bytes, 0, cut) | automaton.searchBytes(search, bytes, cut, bytes.length);
      expect([found, automaton.searchText(automaton.newSearch(), text)]).toEqual([expected, expected]);
    }),
    { numRuns: 3000 },
  );
});
