import { sql, type Session } from '@sluice/storage';

/**
 * Ends the console sessions of a team, in the transaction that changes the team. A session refers to its team by name.
 * The console's own repository has the other queries on the `sign_ins` table.
 */
export async function deleteTeamSessions(session: Session, teamName: string): Promise<void> {
  await session.run(sql`delete from sluice.sign_ins where team = ${teamName}`);
}
