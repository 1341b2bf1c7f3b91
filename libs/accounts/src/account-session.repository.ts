import { sql, type Session } from '@sluice/storage';

// These functions end console sessions in the transaction that changes their account. The console's own repository has
// the other queries on the `sign_ins` table.

/** A session refers to its team by name. */
export async function deleteTeamSessions(session: Session, teamName: string): Promise<void> {
  await session.run(sql`delete from sluice.sign_ins where team = ${teamName}`);
}

/** A session that an earlier release began has no user, and names its person by address. */
export async function deleteUserSessions(session: Session, userId: string, email: string | null): Promise<void> {
  await session.run(sql`delete from sluice.sign_ins where user_id = ${userId}`);
  if (email !== null)
    await session.run(sql`delete from sluice.sign_ins where user_id is null and lower(person) = ${`user:${email}`}`);
}
