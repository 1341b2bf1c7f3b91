import type { Command } from 'commander';
import type { AdminClient } from './admin-client';
import { printable, printableJson } from './print';

/**
 * Sets up a command that calls a gateway's admin API. `call` gets the command's own flags and its arguments. `show`
 * formats the result, unless `--json` is given.
 */
export function remote<T, Flags>(
  command: Command,
  call: (client: AdminClient, flags: Flags, ...args: string[]) => Promise<T>,
  show: (result: T, flags: Flags) => string,
): void {
  command
    .allowExcessArguments(false)
    .option('--url <url>', "the gateway's address (SLUICE_URL, default http://127.0.0.1:4000)")
    .option('--json', "print the admin API's response")
    .action(async () => {
      const { url, json, ...flags } = command.opts<{ url?: string; json?: boolean }>();
      const client = new (await import('./admin-client.js')).AdminClient({ ...command.optsWithGlobals(), url });
      const result = await call(client, flags as Flags, ...command.args);
      const { stdout } = process;
      // A reader such as `head` may close the pipe early.
      stdout.on('error', () => undefined);
      // CSV goes to a file or a pipe exactly as it came.
      if (Buffer.isBuffer(result)) stdout.write(stdout.isTTY ? printableLines(result.toString()) : result);
      else stdout.write(`${json ? printableJson(result) : printableLines(show(result, flags as Flags))}\n`);
    });
}

function printableLines(text: string): string {
  return text.split(/\r?\n/).map(printable).join('\n');
}
