import { Cell, FIGURES } from '../figures';
import { rotated } from '../plan';
import { number, withSpread } from '../report/format';
import type { Measurement } from '../results';
import type { LoadOptions, Testbed } from './testbed';
import type { Variant } from './variants';
import type { Workload } from './workloads';

export const CONNECTIONS = 4;

export interface Timing {
  readonly rounds: number;
  /** The duration of one measurement. */
  readonly seconds: number;
}

/** Measures every variant on every workload, in rotation. Returns a function that looks up one pair's measurements. */
export async function inRounds(
  testbed: Testbed,
  variants: readonly Variant[],
  workloads: readonly Workload[],
  { rounds, ...loadOptions }: Timing & LoadOptions,
): Promise<(variant: Variant, workload: Workload) => Cell> {
  const all: Measurement[] = [];
  for (let round = 1; round <= rounds; round++) {
    for (const workload of workloads) {
      console.error(`  round ${round}, ${workload.name}`);
      for (const variant of rotated(round, variants))
        all.push(await testbed.measure(variant, workload, loadOptions, round));
    }
  }
  return (variant, workload) => new Cell(all.filter((m) => m.target === variant.name && m.case === workload.name));
}

/** Formats the CPU time per request, and its ratio to `base`, which is computed round by round. */
export function cpuAgainst(cell: Cell, base: Cell | undefined): string {
  const ratio = base && cell.against(base, FIGURES.cpu, (own, others) => own / others);
  return withSpread(cell.spread(FIGURES.cpu)) + (base === undefined ? '' : ` (${number(ratio?.median)}×)`);
}
