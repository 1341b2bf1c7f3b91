import { Cell, FIGURES } from '../figures';
import { inOrderOf } from '../plan';
import { number, withSpread } from '../report/format';
import type { Measurement } from '../results';
import type { Pressure, Rig } from './rig';
import type { Variant } from './variants';
import type { Workload } from './workloads';

export const CONNECTIONS = 4;

export interface Timing {
  readonly rounds: number;
  /** Of one measurement. */
  readonly seconds: number;
}

/** Measures every variant on every workload, in turns. The function that it gives looks up one pair's rounds. */
export async function inRounds(
  rig: Rig,
  variants: readonly Variant[],
  workloads: readonly Workload[],
  { rounds, ...pressure }: Timing & Pressure,
): Promise<(variant: Variant, workload: Workload) => Cell> {
  const all: Measurement[] = [];
  for (let round = 1; round <= rounds; round++) {
    for (const workload of workloads) {
      console.error(`  round ${round}, ${workload.name}`);
      for (const variant of inOrderOf(round, variants)) all.push(await rig.measure(variant, workload, pressure, round));
    }
  }
  return (variant, workload) => new Cell(all.filter((m) => m.target === variant.name && m.case === workload.name));
}

/** CPU for a request, and its multiple of `base`'s, taken round by round. */
export function cpuAgainst(cell: Cell, base: Cell | undefined): string {
  const ratio = base && cell.against(base, FIGURES.cpu, (own, others) => own / others);
  return withSpread(cell.spread(FIGURES.cpu)) + (base === undefined ? '' : ` (${number(ratio?.median)}×)`);
}
