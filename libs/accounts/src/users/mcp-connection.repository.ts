import { sql, type Session } from '@sluice/storage';

/** Deletes a deleted user's tokens for MCP servers. */
export async function deleteUserConnections(session: Session, userId: string): Promise<void> {
  await session.run(sql`delete from sluice.mcp_authorizations where user_id = ${userId}`);
  await session.run(sql`delete from sluice.mcp_connections where user_id = ${userId}`);
}
