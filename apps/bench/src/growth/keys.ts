import { setTimeout as sleep } from 'node:timers/promises';
import { IS_LIMITED } from '../features/probes';
import { Rig } from '../features/rig';
import { CONNECTIONS, cpuAgainst, type Timing } from '../features/rounds';
import { STORED_KEY } from '../features/stored-keys';
import type { Variant } from '../features/variants';
import { CHAT } from '../features/workloads';
import { Cell, FIGURES } from '../figures';
import { inOrderOf } from '../plan';
import { number, type Table } from '../report/format';
import type { Measurement, Setting } from '../results';
import { warmUp } from './warm-up';

const FEW = 10;
/** A budget is read three times after its last use, 2 s apart. */
const AFTERMATH_MS = 6500;

/** Cost by the number of keys that are stored, and of those that are in use. */
export async function keys(pinning: Setting['pinning'], timing: Timing, most: number): Promise<Table> {
  const few = Math.min(FEW, most);
  const some = Math.max(few, Math.round(most / 10));
  const cases = [
    [few, few],
    [most, few],
    [most, some],
    [most, most],
  ].map(([stored = 0, busy = 0]) => ({ stored, busy, variant: variantOf(stored, busy), rounds: [] as Measurement[] }));
  const rig = await Rig.start(
    cases.map(({ variant }) => variant),
    pinning,
  );
  for (const { variant } of cases.toReversed()) await warmUp(rig, variant, timing);
  // Long enough for the collector to have run on a large heap.
  const pressure = { connections: CONNECTIONS, seconds: 2 * timing.seconds };
  for (let round = 1; round <= timing.rounds; round++) {
    console.error(`  round ${round}`);
    const ends: (() => Promise<unknown>)[] = [];
    for (const { variant, rounds } of inOrderOf(round, cases)) {
      const end = await rig.load(variant, CHAT, pressure, round);
      ends.push(async () => rounds.push(await end()));
    }
    await sleep(AFTERMATH_MS);
    for (const end of ends) await end();
  }
  await rig.stop();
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
    probes: IS_LIMITED,
  };
}
