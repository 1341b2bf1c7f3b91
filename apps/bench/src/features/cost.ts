import type { Table } from '../report/format';
import type { Testbed } from './testbed';
import { CONNECTIONS, cpuAgainst, inRounds, type Timing } from './rounds';
import { BASELINE, VARIANTS } from './variants';
import { CHAT, STREAM, agent } from './workloads';

/**
 * Measures each variant's CPU time per request. This function also probes and warms every gateway, so it must run
 * before `headOfLineBlocking`.
 */
export async function cost(testbed: Testbed, timing: Timing, promptKb: number): Promise<Table> {
  const workloads = [CHAT, agent(promptKb), STREAM];
  for (const variant of VARIANTS) {
    console.error(`  warming up, ${variant.name}`);
    for (const workload of workloads) {
      await testbed.probe(variant, workload);
      const seconds = (workload === CHAT ? 4 : 1) * timing.seconds;
      await testbed.measure(variant, workload, { connections: CONNECTIONS, seconds });
    }
  }
  const cellOf = await inRounds(testbed, VARIANTS, workloads, { ...timing, connections: CONNECTIONS });
  const rows = VARIANTS.map((variant) => [
    variant.name,
    ...workloads.map((workload) =>
      cpuAgainst(cellOf(variant, workload), variant === BASELINE ? undefined : cellOf(BASELINE, workload)),
    ),
  ]);
  return { head: ['Variant', ...workloads.map(({ name }) => `${name}, CPU µs`)], rows };
}
