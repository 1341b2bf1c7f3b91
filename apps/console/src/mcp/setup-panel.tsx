import type { ReactNode } from 'react';
import { Panel } from '../components/panel';
import { SnippetTabs } from '../components/snippet-tabs';

/** Shows how to connect a client to one server, or without `server` to all that a key may use. */
export function SetupPanel({ server }: { readonly server?: string }): ReactNode {
  const url = `${location.origin}/mcp${server === undefined ? '' : `/${server}`}`;
  const joined =
    server === undefined ? " This address joins all of that key's servers, and names each tool SERVER__TOOL." : '';
  const snippets = snippetsFor(server ?? 'sluice', url).map(({ where, ...snippet }) => ({
    ...snippet,
    note: `${where} Set SLUICE_API_KEY to a key that is granted the tools.${joined}`,
  }));
  return (
    <Panel title="Set up a client">
      <SnippetTabs snippets={snippets} />
    </Panel>
  );
}

function snippetsFor(name: string, url: string): { client: string; where: string; text: string }[] {
  const claude = { type: 'http', url, headers: { Authorization: 'Bearer ${SLUICE_API_KEY}' } };
  const cursor = { mcpServers: { [name]: { url, headers: { Authorization: 'Bearer ${env:SLUICE_API_KEY}' } } } };
  return [
    {
      client: 'Claude Code',
      where: 'Run this in a terminal.',
      text: `claude mcp add-json --scope user ${name} \\\n  '${JSON.stringify(claude)}'`,
    },
    {
      client: 'Codex',
      where: 'Add this to ~/.codex/config.toml.',
      text: `[mcp_servers.${name}]\nurl = "${url}"\nbearer_token_env_var = "SLUICE_API_KEY"`,
    },
    { client: 'Cursor', where: 'Add this to ~/.cursor/mcp.json.', text: JSON.stringify(cursor, null, 2) },
  ];
}
