import { isDeepStrictEqual } from 'node:util';
import { Cell, FIGURES, casesOf, type Figure } from '../figures';
import { markdownTable, signed, withSpread } from '../report/format';
import type { Results } from '../results';
import type { Spread } from '../statistics';

const COMPARED: readonly Figure[] = [
  FIGURES.cpu,
  FIGURES.throughput,
  FIGURES.p50,
  FIGURES.p99,
  FIGURES.memory,
  FIGURES.ready,
];

const MIN_ROUNDS = 3;
/** The smallest relative change that counts. Separate runs vary more than the rounds of one run do. */
const MIN_CHANGE = 0.1;

type Verdict = 'better' | 'worse' | 'noise' | 'unknown';

/** Classifies a change. A change is noise unless it is larger than the sum of both runs' ranges. */
export function judge(before: Spread, after: Spread, higherIsBetter = false): Verdict {
  if (Math.min(before.rounds, after.rounds) < MIN_ROUNDS) return 'unknown';
  const change = after.median - before.median;
  const noise = Math.max(before.max - before.min + (after.max - after.min), MIN_CHANGE * before.median);
  if (Math.abs(change) <= noise) return 'noise';
  return change > 0 === higherIsBetter ? 'better' : 'worse';
}

export function compare(a: Results, b: Results): string {
  const counts = { better: 0, worse: 0, noise: 0, unknown: 0 };
  const rows: string[][] = [];
  for (const { name: target, title } of a.targets) {
    for (const phase of ['warm', 'saturation', 'rate', 'cold'] as const) {
      for (const name of casesOf(a, phase)) {
        const [cellA, cellB] = [Cell.of(a, target, phase, name), Cell.of(b, target, phase, name)];
        const where = [title, `${name} ${phase}`];
        if (cellA.measurements.length === 0 || cellB.measurements.length === 0) continue;
        const [failedA, failedB] = [cellA.total('failed'), cellB.total('failed')];
        if (failedA > 0 !== failedB > 0) {
          const verdict = failedB > 0 ? 'worse' : 'better';
          counts[verdict]++;
          rows.push([...where, 'Errors', `${failedA}`, `${failedB}`, '', verdict]);
        }
        for (const figure of COMPARED) {
          const [before, after] = [cellA.spread(figure), cellB.spread(figure)];
          if (before === null || after === null) continue;
          const verdict = judge(before, after, figure.higherIsBetter);
          counts[verdict]++;
          const change = before.median === 0 ? '' : `${signed(100 * (after.median / before.median - 1))}%`;
          if (verdict === 'better' || verdict === 'worse')
            rows.push([...where, figure.label, withSpread(before), withSpread(after), change, verdict]);
        }
      }
    }
  }
  if (Object.values(counts).every((count) => count === 0))
    throw new Error('The two runs have no target and case in common.');
  const nothing = counts.noise === 0 ? 'Nothing could be judged.' : 'No change exceeds the noise.';
  return [
    ...differences(a, b),
    rows.length === 0
      ? nothing
      : markdownTable({ head: ['Target', 'Case', 'Figure', 'A', 'B', 'Change', 'B is'], rows }),
    `${counts.better} better, ${counts.worse} worse, ${counts.noise} within the noise, and ${counts.unknown} not judged for having fewer than ${MIN_ROUNDS} rounds.`,
  ].join('\n\n');
}

function differences(a: Results, b: Results): string[] {
  const differing = (['hardware', 'versions', 'pinning', 'limits'] as const).filter(
    (part) => !isDeepStrictEqual(a.setting[part], b.setting[part]),
  );
  const parts = [...differing, ...(a.plan.mode === b.plan.mode ? [] : ['mode'])];
  return parts.length === 0 ? [] : [`Warning: the runs differ in ${parts.join(', ')}, which may explain any change.`];
}
