import { printSetting, printTable } from '../features/print';
import { bodies } from '../growth/bodies';
import { keys } from '../growth/keys';
import { models } from '../growth/models';
import type { FeatureFlags } from './features';

export interface GrowthFlags extends FeatureFlags {
  readonly keys: number;
  readonly models: number;
}

/** Prints the `wanted` tables, or all of them. Each table starts its own gateways and stops them before the next. */
export async function growth(wanted: readonly string[], flags: GrowthFlags): Promise<number> {
  const { rounds, time, promptKb } = flags;
  const { pinning } = printSetting(
    `--rounds ${rounds} --time ${time} --keys ${flags.keys} --models ${flags.models} --prompt-kb ${promptKb}`,
  );
  const tables = [
    { name: 'keys', title: 'Keys', tabulate: keys, size: flags.keys },
    { name: 'models', title: 'Models', tabulate: models, size: flags.models },
    { name: 'bodies', title: 'Body size', tabulate: bodies, size: promptKb },
  ];
  for (const { name, title, tabulate, size } of tables) {
    if (wanted.length === 0 || wanted.includes(name))
      await printTable(title, () => tabulate(pinning, { rounds, seconds: time / 1000 }, size));
  }
  return 0;
}
