import { isIsolated } from '../isolation';
import { markdownTable, type Table } from '../report/format';
import { settingTable } from '../report/sections';
import type { Setting } from '../results';
import { prepareSetting } from '../setting';

/** Pins the benchmark to its cores, and prints a table that describes the machine. */
export function printSetting(flags: string): Setting {
  const setting = prepareSetting(isIsolated());
  if (setting.versions.wrk === null) throw new Error('wrk is not installed. Put it on the PATH.');
  console.log(markdownTable(settingTable(setting, new Date().toISOString().slice(0, 10), flags)));
  return setting;
}

export async function printTable(title: string, tabulate: () => Promise<Table>): Promise<void> {
  console.error(`Measuring: ${title}`);
  console.log(`\n### ${title}\n\n${markdownTable(await tabulate())}`);
}
