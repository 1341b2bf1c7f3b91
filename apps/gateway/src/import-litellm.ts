import { writeFileSync } from 'node:fs';
import { ConfigError, readDotEnv } from '@sluice/config';
import { importLitellmConfig, importLitellmData } from '@sluice/litellm';
import { offlineConfig } from './offline-config';

export interface ImportFlags {
  readonly config?: string;
  readonly output?: string;
  readonly databaseUrl?: string;
  readonly dryRun?: boolean;
  readonly skipModels?: boolean;
  readonly keepProviderNames?: boolean;
}

/**
 * Runs `sluice import litellm`. With `databaseUrl` and no `output`, the config file is not converted, and only
 * describes the gateway to import into.
 */
export async function importLitellm(flags: ImportFlags): Promise<void> {
  const { config, output, databaseUrl, dryRun = false, skipModels = false, keepProviderNames = false } = flags;
  // A reader such as `head` may close the pipe early, which must not stop an import halfway.
  process.stdout.on('error', () => undefined);
  if (config !== undefined && (databaseUrl === undefined || output !== undefined))
    await convert(config, dryRun ? undefined : output, keepProviderNames);
  if (databaseUrl === undefined) return;
  const loaded = (await offlineConfig({ config })).current;
  await importLitellmData({
    sourceUrl: databaseUrl,
    dryRun,
    loaded,
    skipsModels: skipModels,
    print: (line) => console.log(line),
  });
}

async function convert(path: string, output: string | undefined, keepsNames: boolean): Promise<void> {
  const { text, warnings } = await importLitellmConfig(path, { ...readDotEnv().variables, ...process.env }, keepsNames);
  for (const warning of warnings) console.error(`warning: ${warning}`);
  if (output === undefined) return void process.stdout.write(text);
  try {
    // Only the owner may read the file, because it may contain secrets copied from LiteLLM's file.
    writeFileSync(output, text, { flag: 'wx', mode: 0o600 });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new ConfigError([`${output}: ${code === 'EEXIST' ? 'already exists' : `cannot be written (${code})`}.`]);
  }
  console.log(`Wrote ${output}.`);
}
