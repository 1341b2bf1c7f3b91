const PREFIX = 'mcp:';

/** Returns the provider under which the ledger records a server's calls. */
export function providerOf(server: string): string {
  return PREFIX + server;
}

/** Returns the MCP server that a provider in the ledger stands for, or `undefined` for a provider of models. */
export function serverOf(provider: string): string | undefined {
  return provider.startsWith(PREFIX) ? provider.slice(PREFIX.length) : undefined;
}
