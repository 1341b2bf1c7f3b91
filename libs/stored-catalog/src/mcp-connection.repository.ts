import { sql, type Session } from '@sluice/storage';

/** Deletes a deleted MCP server's tokens and clients, so that a new server with its name inherits none. */
export async function deleteServerConnections(session: Session, server: string): Promise<void> {
  await session.run(sql`delete from sluice.mcp_authorizations where server = ${server}`);
  await session.run(sql`delete from sluice.mcp_connections where server = ${server}`);
  await session.run(sql`delete from sluice.mcp_clients where server = ${server}`);
}
