import { cost } from '../features/cost';
import { headOfLineBlocking } from '../features/head-of-line-blocking';
import { printSetting, printTable } from '../features/print';
import { Testbed } from '../features/testbed';
import { VARIANTS } from '../features/variants';

export interface FeatureFlags {
  readonly rounds: number;
  readonly time: number;
  readonly promptKb: number;
}

/**
 * Runs `bench features`, and prints each table once it is finished. Rejects at the first wrong response, or if a
 * feature had no effect.
 */
export async function features({ rounds, time, promptKb }: FeatureFlags): Promise<number> {
  const { pinning } = printSetting(`--rounds ${rounds} --time ${time} --prompt-kb ${promptKb}`);
  const testbed = await Testbed.start(VARIANTS, pinning);
  const timing = { rounds, seconds: time / 1000 };
  await printTable('Cost of a request', () => cost(testbed, timing, promptKb));
  await printTable('Hold-up', () => headOfLineBlocking(testbed, timing, promptKb));
  return 0;
}
