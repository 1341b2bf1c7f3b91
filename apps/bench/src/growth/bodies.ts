import { Testbed } from '../features/testbed';
import { inRounds, type Timing } from '../features/rounds';
import { GUARDED, BASELINE, TRANSLATED } from '../features/variants';
import { agent, fieldsOf } from '../features/workloads';
import { FIGURES, type Figure } from '../figures';
import { number, withSpread, type Table } from '../report/format';
import type { Setting } from '../results';

const MULTIPLES = [1, 10, 100];

/** Measures cost by prompt size, on one connection. Growth is at most linear if the cost per KB does not rise. */
export async function bodies(pinning: Setting['pinning'], timing: Timing, promptKb: number): Promise<Table> {
  const variants = [{ ...BASELINE, name: 'Pass-through' }, TRANSLATED, ...GUARDED];
  const workloads = MULTIPLES.map((multiple) => agent(multiple * promptKb));
  const testbed = await Testbed.start(variants, pinning);
  for (const variant of variants) {
    console.error(`  warming up, ${variant.name}`);
    await testbed.probe(variant, agent(promptKb));
    await testbed.measure(variant, agent(promptKb), { connections: 1, seconds: 2 * timing.seconds });
  }
  const cellOf = await inRounds(testbed, variants, workloads, {
    ...timing,
    seconds: timing.seconds / 2,
    connections: 1,
  });
  await testbed.stop();
  const rows = variants.flatMap((variant) =>
    workloads.map((workload) => {
      const cell = cellOf(variant, workload);
      const kb = Buffer.byteLength(JSON.stringify(fieldsOf(workload))) / 1000;
      const micros = cell.spread(FIGURES.cpu)?.median;
      return [variant.name, workload.name, withSpread(cell.spread(CPU_MS)), number(micros && micros / kb)];
    }),
  );
  return { head: ['Variant', 'Prompt', CPU_MS.label, 'CPU µs per KB'], rows };
}

const CPU_MS: Figure = {
  label: 'CPU ms',
  of: (measurement) => {
    const micros = FIGURES.cpu.of(measurement);
    return micros && micros / 1000;
  },
};
