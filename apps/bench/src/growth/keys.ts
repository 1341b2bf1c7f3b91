import { setTimeout as sleep } from 'node:timers/promises';
import { LIMIT_PROBES } from '../features/probes';
import { Testbed } from '../features/testbed';
import { CONNECTIONS, cpuAgainst, type Timing } from '../features/rounds';
import { STORED_KEY } from '../features/stored-keys.repository';
import type { Variant } from '../features/variants';
import { CHAT } from '../features/workloads';
import { Cell, FIGURES } from '../figures';
import { rotated } from '../plan';
import { number, type Table } from '../report/format';
import type { Measurement, Setting } from '../results';
import { warmUp } from './warm-up';

const FEW = 10;
/** The wait for background work after a load. A budget is reread three times after its last use, 2 s apart. */
const BACKGROUND_WORK_MS = 6500;

/** Measures cost by the number of stored keys, and by the number of keys in use. */
export async function keys(pinning: Setting['pinning'], timing: Timing, maxCount: number): Promise<Table> {
  const few = Math.min(FEW, maxCount);
  const some = Math.max(few, Math.round(maxCount / 10));
  const cases = [
    [few, few],
    [maxCount, few],
    [maxCount, some],
    [maxCount, maxCount],
  ].map(([stored = 0, busy = 0]) => ({ stored, busy, variant: variantOf(stored, busy), rounds: [] as Measurement[] }));
  const testbed = await Testbed.start(
    cases.map(({ variant }) => variant),
    pinning,
  );
  for (const { variant } of cases.toReversed()) await warmUp(testbed, variant, timing);
  // The load lasts long enough for the garbage collector to run on a large heap.
  const loadOptions = { connections: CONNECTIONS, seconds: 2 * timing.seconds };
  for (let round = 1; round <= timing.rounds; round++) {
    console.error(`  round ${round}`);
    const ends: (() => Promise<unknown>)[] = [];
    for (const { variant, rounds } of rotated(round, cases)) {
      const end = await testbed.load(variant, CHAT, loadOptions, round);
      ends.push(async () => rounds.push(await end()));
    }
    await sleep(BACKGROUND_WORK_MS);
    for (const end of ends) await end();
  }
  await testbed.stop();
  const cells = cases.map(({ rounds }) => new Cell(rounds));
  const rows = cases.map(({ stored, busy }, i) => {
    const cell = cells[i] as Cell;
    return [
      ...[stored, busy].map(number),
      cpuAgainst(cell, i === 0 ? undefined : cells[0]),
      ...[FIGURES.memory, FIGURES.ready].map((figure) => number(cell.spread(figure)?.median)),
    ];
  });
  return { head: ['Stored keys', 'Keys in use', 'CPU µs', 'Resident MiB', 'Ready ms'], rows };
}

export function variantOf(stored: number, busy: number): Variant {
  return {
    name: `${number(busy)} of ${number(stored)} keys`,
    storedKeys: stored,
    key: STORED_KEY,
    spread: { over: 'key', count: busy },
    probes: LIMIT_PROBES,
  };
}
