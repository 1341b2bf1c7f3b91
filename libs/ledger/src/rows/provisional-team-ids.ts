import type { Session } from '@sluice/storage';
import type { LedgerRow } from './row';
import { findConvertedTeams, findSuccessors, type Successor } from './team-successors.repository';

/**
 * A replica that starts while the database is down journals a config team's requests under the team's name. If that
 * name is a deleted team's id, this gives those requests to the right team when they are stored. It also gives a user
 * the requests that were journalled under the team that stood for the user.
 */
export class ProvisionalTeamIds {
  private successors: ReadonlyMap<string, readonly Successor[]> | undefined = undefined;
  private usersByTeam: ReadonlyMap<string, string> = new Map();

  /** Reads the database only once, since this process learns the real ids as soon as the database is up. */
  async load(session: Session): Promise<void> {
    if (this.successors !== undefined) return;
    const rows = await findSuccessors(session);
    this.usersByTeam = new Map((await findConvertedTeams(session)).map(({ team, user_id }) => [team, user_id]));
    this.successors = new Map(rows.map(({ name }) => [name, rows.filter((row) => row.name === name)]));
  }

  correct(rows: readonly LedgerRow[]): readonly LedgerRow[] {
    const { successors, usersByTeam } = this;
    if (successors === undefined || successors.size + usersByTeam.size === 0) return rows;
    return rows.map((row) => {
      // A deleted team's batch can still be billed to it.
      const candidates = row.endpoint === 'job' ? undefined : successors.get(row.team ?? '');
      const successor = candidates?.findLast(({ created_at }) => created_at <= row.time);
      if (successor !== undefined) return { ...row, team: successor.id };
      const user_id = usersByTeam.get(row.team ?? '');
      return user_id === undefined ? row : { ...row, team: null, user_id };
    });
  }
}
