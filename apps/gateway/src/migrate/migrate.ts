import { Logger } from '@nestjs/common';
import { ConfigError, type ConfigOptions } from '@sluice/config';
import { loadMove } from '@sluice/storage';
import { offlineConfig } from '../offline-config';
import { nextSteps } from './next-steps';
import { storeJournals } from './store-journals';

const NO_TARGET = 'Name the PostgreSQL database with --to or DATABASE_URL.';

const output = {
  print: (line: string): void => console.log(line),
  warn: (line: string): void => console.error(`warning: ${line}`),
};

/** Runs `sluice migrate`. `to` takes the place of `DATABASE_URL`, so that it is read in just the same way. */
export async function migrate(flags: ConfigOptions['flags'], to: string | undefined): Promise<void> {
  // A reader such as `head` may close the pipe early, which must not stop the move.
  process.stdout.on('error', () => undefined);
  // The ledger's messages would name files in the working copy.
  Logger.overrideLogger(false);
  if (to?.trim() === '') throw new ConfigError([`--to is empty. ${NO_TARGET}`]);
  if (to !== undefined) process.env.DATABASE_URL = to;
  const { config: snapshot } = (await offlineConfig(flags)).current;
  const { postgres, settings } = snapshot;
  if (postgres === undefined) throw new ConfigError([NO_TARGET]);
  const { moveToPostgres } = await loadMove();
  const schema = await moveToPostgres({
    snapshot,
    postgres,
    output,
    async storeJournals(database, workFolder) {
      const refused = await storeJournals(snapshot, database, workFolder);
      if (refused > 0)
        output.warn(
          `${refused} of the journal's lines cannot be stored. They stay in ${settings.dataDir}, where a gateway will set them aside.`,
        );
    },
  });
  output.print(`\nPostgreSQL has the data in the schema ${schema}, and the embedded database is unchanged. Next:`);
  for (const step of nextSteps(settings, schema)) output.print(step);
}
