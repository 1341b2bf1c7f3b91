import type { Command } from 'commander';
import type { AdminClient } from './admin-client';

/** Sets up a command that calls a gateway's admin API. `show` formats the result, unless `--json` is given. */
export function remote<T, Flags>(
  command: Command,
  call: (client: AdminClient, flags: Flags, argument: string) => Promise<T>,
  show: (result: T, flags: Flags) => string,
): void {
  command
    .allowExcessArguments(false)
    .option('--url <url>', "the gateway's address (SLUICE_URL, default http://127.0.0.1:4000)")
    .option('--json', "print the admin API's response")
    .action(async () => {
      const flags = command.optsWithGlobals<{ url?: string; port?: string; json?: boolean }>();
      const client = new (await import('./admin-client.js')).AdminClient(flags);
      const result = await call(client, flags as Flags, command.args[0] ?? '');
      // A reader such as `head` may close the pipe early.
      process.stdout.on('error', () => undefined);
      if (Buffer.isBuffer(result)) process.stdout.write(result);
      else process.stdout.write(`${flags.json ? JSON.stringify(result, null, 2) : show(result, flags as Flags)}\n`);
    });
}
