import { ClueAutomaton } from './clue-automaton';
import type { Detector } from './detector';
import { PERSONAL_DATA } from './personal-data';
import { SECRETS } from './secrets';

const BUILT_IN = [...PERSONAL_DATA, ...SECRETS];

/**
 * Finds a `\u` escape that could hide a character of a clue. Go escapes `&`, `<` and `>` in all of its JSON, and no clue
 * contains those.
 */
const ESCAPES = [/u002[^6]/, /u003[^cCeE]/, /u00[4-7]/, /u00[aA]0/];
const ESCAPE_FLAG = 1 << BUILT_IN.length;

let automaton: ClueAutomaton | undefined;

/** Returns the automaton that searches for the clues of all the built-in detectors. */
export function builtInClues(): ClueAutomaton {
  return (automaton ??= new ClueAutomaton([...BUILT_IN.map(({ clues = [] }) => clues), ESCAPES]));
}

/** Returns the flags of `builtInClues` of which one occurs in each of a detector's matches, or zero if it has no clues. */
export function clueFlags(detector: Detector): number {
  const index = BUILT_IN.indexOf(detector);
  return index === -1 ? 0 : (1 << index) | ESCAPE_FLAG;
}
