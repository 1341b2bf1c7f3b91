import { cost } from '../features/cost';
import { growth } from '../features/growth';
import { holdUp } from '../features/hold-up';
import { Rig } from '../features/rig';
import { VARIANTS } from '../features/variants';
import { isIsolated } from '../isolation';
import { markdownTable } from '../report/format';
import { settingTable } from '../report/sections';
import { prepareSetting } from '../setting';

export interface FeatureFlags {
  readonly rounds: number;
  readonly time: number;
  readonly promptKb: number;
}

const TABLES = { 'Cost of a request': cost, Growth: growth, 'Hold-up': holdUp };

/** Prints each table as it is finished. Rejects at the first wrong answer, or feature that did not act. */
export async function features({ rounds, time, promptKb }: FeatureFlags): Promise<number> {
  const setting = prepareSetting(isIsolated());
  if (setting.versions.wrk === null) throw new Error('wrk is not installed. Put it on the PATH.');
  const rig = await Rig.start(VARIANTS, setting.pinning);
  const today = new Date().toISOString().slice(0, 10);
  console.log(markdownTable(settingTable(setting, today, `--rounds ${rounds} --time ${time} --prompt-kb ${promptKb}`)));
  for (const [title, tabulate] of Object.entries(TABLES)) {
    console.error(`Measuring: ${title}`);
    console.log(`\n### ${title}\n\n${markdownTable(await tabulate(rig, { rounds, seconds: time / 1000 }, promptKb))}`);
  }
  return 0;
}
