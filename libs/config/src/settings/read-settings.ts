import { formatSize } from '@sluice/core';
import { variable, type Environment } from '../input/environment';
import { bufferedSizeFor, customerCacheSizeFor, keyCacheSizeFor } from './memory-defaults';
import type { Report } from '../validation/problems';
import { describeSection, readSection, type RawMap } from '../validation/section';
import { Settings, variableFor } from './settings';

export interface SettingSources {
  /** The command-line flags, by the setting's key in the file. */
  readonly flags: Readonly<Record<string, string | undefined>>;
  readonly environment: Environment;
  readonly file: RawMap | undefined;
  /** The number of processes that share the container's memory. The default is one. */
  readonly workerCount?: number;
  /** Other names for Sluice's variables. An alias counts only if nothing else gives the setting. */
  readonly aliases?: Readonly<Record<string, string>>;
}

/**
 * Reads the settings. Flags override variables, which override the file. A problem is reported under the name that was
 * used.
 */
export function readSettings(sources: SettingSources, reportInFile: Report, problems: string[]): Settings | undefined {
  const merged = new Map(sources.file);
  if (merged.delete('workers'))
    reportInFile(
      ['settings', 'workers'],
      'is needed before this file is read. Set SLUICE_WORKERS or --num_workers instead',
    );
  const givenAs = new Map<unknown, string>();
  for (const { key } of describeSection(Settings)) {
    const flag = sources.flags[key];
    const alias = merged.get(key) ? undefined : sources.aliases?.[variableFor(key)];
    const name = variable(sources.environment, variableFor(key)) ? variableFor(key) : alias;
    const value = flag ?? (name && variable(sources.environment, name));
    if (value === undefined) continue;
    merged.set(key, value);
    givenAs.set(key, flag === undefined ? (name as string) : `--${key}`);
  }
  const settings = readSection(Settings, merged, ['settings'], (path, problem) => {
    const name = givenAs.get(path[1]);
    if (name === undefined) reportInFile(path, problem);
    else problems.push(`${name}: ${problem}`);
  });
  if (settings === undefined) return undefined;
  const memoryLimit = (process.constrainedMemory() || Infinity) / (sources.workerCount ?? 1);
  if (!merged.get('max_buffered_size')) settings.maxBufferedSize = bufferedSizeFor(memoryLimit, settings.maxBodySize);
  if (!merged.get('key_cache_size')) settings.keyCacheSize = keyCacheSizeFor(memoryLimit, settings.keyCacheSize);
  if (!merged.get('customer_cache_size'))
    settings.customerCacheSize = customerCacheSizeFor(memoryLimit, settings.customerCacheSize);
  if (settings.maxBodySize > settings.maxBufferedSize) {
    // Without this check, the largest bodies could never fit, and their clients would be told to retry forever.
    problems.push(
      `SLUICE_MAX_BUFFERED_SIZE: expected at least SLUICE_MAX_BODY_SIZE (${formatSize(settings.maxBodySize)}), not ${formatSize(settings.maxBufferedSize)}`,
    );
  }
  return settings;
}
