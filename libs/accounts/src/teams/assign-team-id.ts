import { numberedTeamName } from '@sluice/core';
import type { Session } from '@sluice/storage';
import { TeamIdRepository, type TeamIdRow } from './team-id.repository';
import { deleteTeamSessions } from '../account-session.repository';

/** Assigns a new team an id that no team has had. The session's transaction must hold the revision lock. */
export async function assignTeamId(session: Session, name: string, source: TeamIdRow['source']): Promise<string> {
  await TeamIdRepository.backfill(session, name);
  const number = ((await new TeamIdRepository(session).findLatest(name))?.number ?? 0) + 1;
  const id = number === 1 ? name : numberedTeamName(name, number);
  await TeamIdRepository.insert(session, { name, number, id, source });
  // The console sessions of an earlier team with this name must not carry over to the new team.
  if (number > 1) await deleteTeamSessions(session, name);
  return id;
}
