import { setTimeout as sleep } from 'node:timers/promises';
import { FIGURES } from '../figures';
import { inOrderOf } from '../plan';
import { number, type Table } from '../report/format';
import { percentile, spreadOf } from '../statistics';
import type { Target } from '../target';
import { chat } from './chat';
import type { Rig } from './rig';
import type { Timing } from './rounds';
import { GUARDED, OFF, type Variant } from './variants';
import { CHAT, agent, fieldsOf } from './workloads';

const PACE_MS = 10;

/** The latency of small unguarded chats, while one connection sends ten-times prompts to the same gateway. */
export async function holdUp(rig: Rig, timing: Timing, promptKb: number): Promise<Table> {
  const large = agent(10 * promptKb);
  const seconds = 1.5 * timing.seconds;
  const cases = [undefined, OFF, ...GUARDED].map((beside: Variant | undefined) => ({
    beside,
    target: rig.bystander(beside ?? OFF),
    times: [] as number[],
    rates: [] as number[],
  }));
  for (const { target } of cases) await paced(target, seconds / 4);
  for (let round = 1; round <= timing.rounds; round++) {
    console.error(`  round ${round}`);
    for (const { beside, target, times, rates } of inOrderOf(round, cases)) {
      const load = beside && rig.measure(beside, large, { connections: 1, seconds });
      const [own, measurement] = await Promise.all([paced(target, seconds), load]);
      times.push(...own);
      if (measurement !== undefined) rates.push(FIGURES.throughput.of(measurement));
    }
  }
  const rows = cases.map(({ beside, times, rates }) => [
    beside === undefined ? 'Nothing' : `${large.name}s: ${beside.name}`,
    ...[spreadOf(rates)?.median, times.length, ...[50, 99, 100].map((rank) => percentile(times, rank))].map(number),
  ]);
  return { head: ['Beside', 'Large prompts/s', 'Small chats', 'p50 ms', 'p99 ms', 'Max ms'], rows };
}

/** An open loop: no request waits for the one before, so a stall shows in all that it delays. Gives their times. */
function paced(target: Target, seconds: number): Promise<number[]> {
  const timed = async (delayMs: number): Promise<number> => {
    await sleep(delayMs);
    const since = performance.now();
    const { text } = await chat(target, fieldsOf(CHAT));
    if (!text.includes(CHAT.expected)) throw new Error('A small chat got a wrong answer.');
    return performance.now() - since;
  };
  return Promise.all(Array.from({ length: Math.ceil((seconds * 1000) / PACE_MS) }, (_, i) => timed(i * PACE_MS)));
}
