import { Tabs } from '@mantine/core';
import type { ReactNode } from 'react';
import { Code } from '../components/code';
import { Panel } from '../components/panel';

/** Shows how to connect a client to one server, or without `server` to all that a key may use. */
export function SetupPanel({ server }: { readonly server?: string }): ReactNode {
  const url = `${location.origin}/mcp${server === undefined ? '' : `/${server}`}`;
  const snippets = snippetsFor(server ?? 'sluice', url);
  return (
    <Panel title="Set up a client">
      <Tabs defaultValue="0" keepMounted={false}>
        <Tabs.List aria-label="Clients" mb={10}>
          {snippets.map(({ client }, i) => (
            <Tabs.Tab key={client} value={`${i}`} px={10}>
              {client}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {snippets.map(({ client, where, text }, i) => (
          <Tabs.Panel key={client} value={`${i}`}>
            <p className="dim small" style={{ marginBottom: 8 }}>
              {where} Set SLUICE_API_KEY to a key that is granted the tools.
              {server === undefined &&
                " This address joins all of that key's servers, and names each tool SERVER__TOOL."}
            </p>
            <Code label={`Snippet for ${client}`} text={text} />
          </Tabs.Panel>
        ))}
      </Tabs>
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
