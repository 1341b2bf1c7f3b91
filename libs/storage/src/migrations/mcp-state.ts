/** Part of migration 7: what replicas share of MCP sessions, and their messages to each other. Values are encrypted. */
export function addMcpState(name: string): string[] {
  return [
    `create table sluice.mcp_state (id ${name} primary key, value text not null, expires_at bigint not null)`,
    'create index mcp_state_by_expiry on sluice.mcp_state (expires_at)',
  ];
}
