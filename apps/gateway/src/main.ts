#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ConfigError } from '@sluice/config';
import { Command, InvalidArgumentError } from 'commander';
import { addAdminCommands } from './cli/admin-commands';
import { addImportCommand } from './cli/import';
import { addLitellmFlags } from './cli/litellm-flags';
import { addLoginCommands } from './cli/login-commands';
import { readWorkers } from './workers/worker-count';

interface Flags {
  readonly config?: string;
  readonly host?: string;
  readonly port?: string;
  readonly num_workers?: string;
}

const { version } = JSON.parse(readFileSync(join(__dirname, '../../../../package.json'), 'utf8')) as {
  version: string;
};

const program = new Command('sluice').description('A faithful, exact and cheap LLM gateway').version(version);

program
  .option('-c, --config <file>', "YAML or JSON file of providers and models, Sluice's or LiteLLM's (SLUICE_CONFIG)")
  .option('--host <host>', 'address to listen on (HOST, default 127.0.0.1)')
  .option('--port <port>', 'port to listen on (PORT, default 4000)')
  .option('--num_workers <n>', 'processes that share the port, or auto (SLUICE_WORKERS, default 1)')
  .configureHelp({ showGlobalOptions: true })
  .allowExcessArguments()
  .hook('preAction', (_program, { args: [stray], registeredArguments }) => {
    if (stray !== undefined && registeredArguments.length === 0)
      program.error(
        `error: unexpected '${stray}'. The commands are ${program.commands.map((command) => command.name()).join(', ')}, and a file is named with --config.`,
      );
  });

addLitellmFlags(program);

// Each command loads its code lazily, so that --help and --version respond immediately.
program
  .command('serve', { isDefault: true })
  .description('start the gateway (the default)')
  .action(async () => {
    const flags = program.opts<Flags>();
    const workers = await readWorkers(flags.num_workers);
    if (workers.count > 1) return (await import('./workers/primary.js')).runPrimary({ flags, version, workers });
    return (await import('./start.js')).start((gateway) => gateway.serve(flags, version));
  });

program
  .command('check')
  .description('validate the configuration offline, and print each model with its targets')
  .option('--strict', 'exit with 1 if there is any warning')
  .action(async ({ strict }: { strict?: boolean }) => {
    const flags = program.opts<Flags>();
    return (await import('./check.js')).check(flags, await readWorkers(flags.num_workers), strict);
  });

program
  .command('healthcheck')
  .description('exit with 0 if the gateway on this machine is ready')
  .action(async () => (await import('./healthcheck.js')).healthcheck(program.opts<Flags>()));

program
  .command('migrate')
  .description('copy everything from the embedded database to PostgreSQL')
  .option('--to <url>', 'the PostgreSQL database (DATABASE_URL, which keeps a password off the command line)')
  // A stray argument is probably the URL, so it must not be echoed as other commands' are.
  .argument('[stray...]')
  .usage('[options]')
  .action(async (stray: string[], { to }: { to?: string }) => {
    if (stray.length > 0) program.error('error: unexpected argument. The URL is given with --to.');
    return (await import('./migrate/migrate.js')).migrate(program.opts<Flags>(), to);
  });

addLoginCommands(program);
addAdminCommands(program);
addImportCommand(program.command('import').description('migrate from another gateway'));

program.parseAsync().catch((error: unknown) => {
  if (error instanceof InvalidArgumentError) program.error(`error: ${error.message}`);
  const { problems, warnings = [] } = error as Partial<ConfigError>;
  for (const warning of warnings) console.error(`warning: ${warning}`);
  if (problems === undefined) console.error(error);
  else for (const problem of problems) console.error(`error: ${problem}`);
  process.exit(1);
});
