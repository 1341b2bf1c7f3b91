import { PASSTHROUGH_ENDPOINTS } from './passthrough-endpoints';

test.each([
  [3, 3],
  ['3', 3],
  [{ toString: 0 }, undefined],
])('a transcript with the duration %j is measured', (duration, seconds) => {
  expect((PASSTHROUGH_ENDPOINTS.transcriptions as any).readUsage({ text: '', duration })?.units.count).toBe(seconds);
});
