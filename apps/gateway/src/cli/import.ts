import type { Command } from 'commander';
import type { ImportFlags } from '../import-litellm';

export function addImportCommand(parent: Command): void {
  const command: Command = parent
    .command('litellm')
    .description(
      "convert LiteLLM's --config to a Sluice file, or copy its models, keys, teams and spend from --database-url",
    )
    .option('--output <file>', 'where to write the config (default: print it)')
    .option('--keep-provider-names', "keep the names that providers have while LiteLLM's file is served")
    .option('--database-url <url>', "LiteLLM's PostgreSQL database, which is only read")
    .option('--skip-models', 'leave out the stored models, which need LITELLM_SALT_KEY')
    .option('--dry-run', 'report what would be imported, and write nothing')
    .allowExcessArguments(false);
  command.action(async () => {
    const flags = command.optsWithGlobals<ImportFlags>();
    if (flags.config === undefined && (flags.databaseUrl === undefined || flags.output !== undefined))
      command.error(
        `error: name LiteLLM's file with --config${flags.output ? '' : ', or its database with --database-url'}.`,
      );
    await (await import('../import-litellm.js')).importLitellm(flags);
  });
}
