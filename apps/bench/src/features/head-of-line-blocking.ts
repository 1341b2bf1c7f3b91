import { setTimeout as sleep } from 'node:timers/promises';
import { FIGURES } from '../figures';
import { rotated } from '../plan';
import { number, type Table } from '../report/format';
import { percentile, spreadOf } from '../statistics';
import type { Target } from '../target';
import { chat } from './chat';
import type { Testbed } from './testbed';
import type { Timing } from './rounds';
import { GUARDED, BASELINE, type Variant } from './variants';
import { CHAT, agent, fieldsOf } from './workloads';

const PACE_MS = 10;

/**
 * Measures the latency of small unguarded chats while one connection sends the same gateway prompts of ten times
 * `promptKb`.
 */
export async function headOfLineBlocking(testbed: Testbed, timing: Timing, promptKb: number): Promise<Table> {
  const large = agent(10 * promptKb);
  const seconds = 1.5 * timing.seconds;
  const cases = [undefined, BASELINE, ...GUARDED].map((background: Variant | undefined) => ({
    background,
    target: testbed.controlTarget(background ?? BASELINE),
    times: [] as number[],
    rates: [] as number[],
  }));
  for (const { target } of cases) await paced(target, seconds / 4);
  for (let round = 1; round <= timing.rounds; round++) {
    console.error(`  round ${round}`);
    for (const { background, target, times, rates } of rotated(round, cases)) {
      const load = background && testbed.measure(background, large, { connections: 1, seconds });
      const [own, measurement] = await Promise.all([paced(target, seconds), load]);
      times.push(...own);
      if (measurement !== undefined) rates.push(FIGURES.throughput.of(measurement));
    }
  }
  const rows = cases.map(({ background, times, rates }) => [
    background === undefined ? 'Nothing' : `${large.name}s: ${background.name}`,
    ...[spreadOf(rates)?.median, times.length, ...[50, 99, 100].map((rank) => percentile(times, rank))].map(number),
  ]);
  return { head: ['Beside', 'Large prompts/s', 'Small chats', 'p50 ms', 'p99 ms', 'Max ms'], rows };
}

/**
 * Sends small chats at a fixed rate, and returns their latencies. No request waits for the previous one (an open loop),
 * so a stall shows in every request that it delays.
 */
function paced(target: Target, seconds: number): Promise<number[]> {
  const timed = async (delayMs: number): Promise<number> => {
    await sleep(delayMs);
    const since = performance.now();
    const { text } = await chat(target, fieldsOf(CHAT));
    if (!text.includes(CHAT.expected)) throw new Error('A small chat got a wrong response.');
    return performance.now() - since;
  };
  return Promise.all(Array.from({ length: Math.ceil((seconds * 1000) / PACE_MS) }, (_, i) => timed(i * PACE_MS)));
}
