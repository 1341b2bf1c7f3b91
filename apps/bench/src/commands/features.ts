import { cost } from '../features/cost';
import { holdUp } from '../features/hold-up';
import { printSetting, printTable } from '../features/print';
import { Rig } from '../features/rig';
import { VARIANTS } from '../features/variants';

export interface FeatureFlags {
  readonly rounds: number;
  readonly time: number;
  readonly promptKb: number;
}

/** Prints each table as it is finished. Rejects at the first wrong answer, or feature that did not act. */
export async function features({ rounds, time, promptKb }: FeatureFlags): Promise<number> {
  const { pinning } = printSetting(`--rounds ${rounds} --time ${time} --prompt-kb ${promptKb}`);
  const rig = await Rig.start(VARIANTS, pinning);
  const timing = { rounds, seconds: time / 1000 };
  await printTable('Cost of a request', () => cost(rig, timing, promptKb));
  await printTable('Hold-up', () => holdUp(rig, timing, promptKb));
  return 0;
}
