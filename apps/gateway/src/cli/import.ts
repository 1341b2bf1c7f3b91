import type { ConfigOptions } from '@sluice/config';
import { importLitellmData } from '@sluice/litellm';
import type { Command } from 'commander';

type Flags = ConfigOptions['flags'] & { readonly databaseUrl: string; readonly dryRun?: boolean };

export function addImportCommand(parent: Command): void {
  const command = parent
    .command('litellm')
    .description("copy keys, teams, budgets and spend from LiteLLM's database, which is only read")
    .requiredOption('--database-url <url>', "LiteLLM's PostgreSQL database")
    .option('--dry-run', 'report what would be imported, and write nothing')
    .allowExcessArguments(false);
  command.action(async () => {
    const { databaseUrl, dryRun = false, config } = command.optsWithGlobals<Flags>();
    const snapshot = await (await import('../load-snapshot.js')).loadSnapshot({ config });
    // A reader such as `head` may leave early, which must not stop the import halfway.
    process.stdout.on('error', () => undefined);
    await importLitellmData({ sourceUrl: databaseUrl, dryRun, snapshot, print: (line) => console.log(line) });
  });
}
