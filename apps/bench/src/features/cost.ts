import { FIGURES } from '../figures';
import { number, withSpread, type Table } from '../report/format';
import type { Rig } from './rig';
import { inRounds, type Timing } from './rounds';
import { OFF, VARIANTS } from './variants';
import { CHAT, STREAM, agent } from './workloads';

const CONNECTIONS = 4;

/** Each variant's CPU for a request. It probes and warms every gateway, and so comes before the other tables. */
export async function cost(rig: Rig, timing: Timing, promptKb: number): Promise<Table> {
  const workloads = [CHAT, agent(promptKb), STREAM];
  for (const variant of VARIANTS) {
    console.error(`  warming up, ${variant.name}`);
    for (const workload of workloads) {
      await rig.probe(variant, workload);
      await rig.measure(variant, workload, { connections: CONNECTIONS, seconds: 2 * timing.seconds });
    }
  }
  const cellOf = await inRounds(rig, VARIANTS, workloads, { ...timing, connections: CONNECTIONS });
  const rows = VARIANTS.map((variant) => [
    variant.name,
    ...workloads.map((workload) => {
      const cell = cellOf(variant, workload);
      const ratio = cell.against(cellOf(OFF, workload), FIGURES.cpu, (own, off) => own / off);
      return withSpread(cell.spread(FIGURES.cpu)) + (variant === OFF ? '' : ` (${number(ratio?.median)}×)`);
    }),
  ]);
  return { head: ['Variant', ...workloads.map(({ name }) => `${name}, CPU µs`)], rows };
}
