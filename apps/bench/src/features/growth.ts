import { FIGURES } from '../figures';
import { number, withSpread, type Table } from '../report/format';
import type { Rig } from './rig';
import { inRounds, type Timing } from './rounds';
import { GUARDED, OFF } from './variants';
import { agent, fieldsOf } from './workloads';

const MULTIPLES = [1, 10, 100];

/** The default of `SLUICE_MAX_BODY_SIZE`, less room for what the load adds. */
const MAX_BODY_BYTES = 32 * 2 ** 20 - 1024;

/** Guardrail time by the size of the prompt: the CPU for a request, less that with features off in the same round. */
export async function growth(rig: Rig, { rounds, seconds }: Timing, promptKb: number): Promise<Table> {
  const sizes = MULTIPLES.map((multiple) => agent(multiple * promptKb))
    .map((workload) => ({ workload, bytes: Buffer.byteLength(JSON.stringify(fieldsOf(workload))) }))
    .filter(({ bytes }) => bytes <= MAX_BODY_BYTES);
  const workloads = sizes.map(({ workload }) => workload);
  const cellOf = await inRounds(rig, [OFF, ...GUARDED], workloads, { rounds, seconds: seconds / 2, connections: 1 });
  const rows = GUARDED.flatMap((variant) =>
    sizes.map(({ workload, bytes }) => {
      const [on, off] = [cellOf(variant, workload), cellOf(OFF, workload)];
      const addedMs = on.against(off, FIGURES.cpu, (own, without) => (own - without) / 1000);
      const offMicros = off.spread(FIGURES.cpu)?.median;
      return [
        variant.name,
        workload.name,
        number(offMicros && offMicros / 1000),
        withSpread(addedMs),
        number(addedMs && (addedMs.median * 1000) / (bytes / 1000)),
      ];
    }),
  );
  return { head: ['Variant', 'Prompt', 'CPU ms with features off', 'Guardrail ms', 'Guardrail µs per KB'], rows };
}
