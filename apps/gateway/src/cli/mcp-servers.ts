import type { McpServerTestView, McpServerView } from '@sluice/admin';
import { InvalidArgumentError, type Command } from 'commander';
import { addEntryCommands, readFields, withFieldFlags } from './entry-commands';
import type { EntryFlags } from './entry-fields';
import { printable } from './print';
import { remote } from './remote';

export function addMcpServerCommands(servers: Command): void {
  addEntryCommands<McpServerView>(servers, {
    noun: 'MCP server',
    article: 'an',
    route: 'mcp-servers',
    withFlags,
    columns: ({ url, oauth, description }) => ({ url, oauth, description }),
  });
  remote(
    withFieldFlags(withFlags(servers.command('test [name]'))).description(
      'try an MCP server, or the one that the flags describe, and list its tools; nothing is saved',
    ),
    async (client, flags: EntryFlags, name) => {
      const definition = Object.keys(flags).length === 0 ? undefined : await readFields(flags);
      const result = await client.json<McpServerTestView>('POST', 'mcp-server-tests', {}, { name, definition });
      if (!result.ok) throw new InvalidArgumentError(printable(result.error ?? ''));
      return result;
    },
    describeTest,
  );
}

/** `--url` is taken, since every admin command has it for the gateway's address. */
function withFlags(command: Command): Command {
  return command
    .option('--server-url <url>', "the server's Streamable HTTP endpoint")
    .option('--description <text>', 'what the server is for')
    .option('--token-file <path>', 'a file that holds a bearer token, or - for standard input; replaces the headers');
}

function describeTest({ revision, tools, tool_count, duration_ms }: McpServerTestView): string {
  const names = (tools ?? []).map(({ name, hidden }) => printable(hidden ? `${name} (hidden)` : name));
  const omitted = (tool_count ?? 0) - names.length;
  return [
    `The MCP server responded in ${duration_ms} ms, in the revision ${revision}.`,
    ...(names.length === 0 ? ['It lists no tools.'] : names),
    ...(omitted > 0 ? [`It lists ${omitted} more.`] : []),
  ].join('\n');
}
