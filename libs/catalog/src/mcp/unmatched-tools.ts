import { splitToolPattern, type PolicySettings, type Snapshot } from '@sluice/config';
import { ModelPattern } from '@sluice/core';
import type { CatalogSnapshot } from '../snapshot';

/** Returns a warning for each pattern in the config's `tools` lists that matches no declared server. */
export function unmatchedTools({ access }: Snapshot, { mcpServers }: CatalogSnapshot): string[] {
  const lists = [
    ...access.named.map(({ kind, settings }) => ({ owner: `the ${kind}`, tools: (settings as PolicySettings).tools })),
    ...access.teams.map(({ name, tools }) => ({ owner: `the team "${name}"`, tools })),
    ...access.keys.map(({ name, tools }) => ({ owner: `the key "${name}"`, tools })),
  ];
  const isMatched = (pattern: string): boolean => {
    const server = new ModelPattern(splitToolPattern(pattern)[0]);
    return [...mcpServers.keys()].some((name) => server.match(name));
  };
  return lists.flatMap(({ owner, tools = [] }) =>
    tools
      .filter((pattern) => !isMatched(pattern))
      .map((pattern) => `"${pattern}" in the tools of ${owner} matches no MCP server that the config declares.`),
  );
}
