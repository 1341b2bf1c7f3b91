import type { Table } from '../report/format';
import type { Rig } from './rig';
import { CONNECTIONS, cpuAgainst, inRounds, type Timing } from './rounds';
import { OFF, VARIANTS } from './variants';
import { CHAT, STREAM, agent } from './workloads';

/** Each variant's CPU for a request. It probes and warms every gateway, and so comes before the other table. */
export async function cost(rig: Rig, timing: Timing, promptKb: number): Promise<Table> {
  const workloads = [CHAT, agent(promptKb), STREAM];
  for (const variant of VARIANTS) {
    console.error(`  warming up, ${variant.name}`);
    for (const workload of workloads) {
      await rig.probe(variant, workload);
      const seconds = (workload === CHAT ? 4 : 1) * timing.seconds;
      await rig.measure(variant, workload, { connections: CONNECTIONS, seconds });
    }
  }
  const cellOf = await inRounds(rig, VARIANTS, workloads, { ...timing, connections: CONNECTIONS });
  const rows = VARIANTS.map((variant) => [
    variant.name,
    ...workloads.map((workload) =>
      cpuAgainst(cellOf(variant, workload), variant === OFF ? undefined : cellOf(OFF, workload)),
    ),
  ]);
  return { head: ['Variant', ...workloads.map(({ name }) => `${name}, CPU µs`)], rows };
}
