/** Part of migration 7: users' OAuth grants for MCP servers. Each `secret` is encrypted, and bound to its `context`. */
export function addMcpConnections(name: string): string[] {
  const owner = `server ${name} not null, user_id ${name} not null`;
  return [
    `create table sluice.mcp_connections (${owner}, binding text not null, issuer text not null, context text not null,
      secret text, version text not null, leased_until bigint not null, connected_at bigint not null,
      primary key (server, user_id))`,
    'create index mcp_connections_by_user on sluice.mcp_connections (user_id)',
    `create table sluice.mcp_authorizations (${owner}, proof text not null, binding text not null, issuer text not null,
      expires_at bigint not null, primary key (server, user_id))`,
    `create table sluice.mcp_clients (id ${name} primary key, server ${name} not null, issuer text not null,
      context text not null, secret text)`,
  ];
}
