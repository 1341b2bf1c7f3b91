import { PASSAGES } from './passages';

test.each([
  [3, 3],
  ['3', 3],
  [{ toString: 0 }, undefined],
])('a transcript with the duration %j is measured', (duration, seconds) => {
  expect((PASSAGES.transcriptions as any).measure({ text: '', duration })?.units.count).toBe(seconds);
});
