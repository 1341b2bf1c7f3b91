import type { Session } from '@sluice/storage';
import type { LedgerRow } from './row';
import { findSuccessors, type Successor } from './team-successors.repository';

/**
 * A replica that starts while the database is down journals a config team's requests under the team's name. If that
 * name is a deleted team's id, this gives those requests to the right team when they are stored.
 */
export class ProvisionalTeamIds {
  private successors: ReadonlyMap<string, readonly Successor[]> | undefined = undefined;

  /** Reads the database only once, since this process learns the real ids as soon as the database is up. */
  async load(session: Session): Promise<void> {
    if (this.successors !== undefined) return;
    const rows = await findSuccessors(session);
    this.successors = new Map(rows.map(({ name }) => [name, rows.filter((row) => row.name === name)]));
  }

  correct(rows: readonly LedgerRow[]): readonly LedgerRow[] {
    const { successors } = this;
    if (!successors?.size) return rows;
    return rows.map((row) => {
      // A deleted team's batch can still be billed to it.
      const candidates = row.endpoint === 'job' ? undefined : successors.get(row.team ?? '');
      const successor = candidates?.findLast(({ created_at }) => created_at <= row.time);
      return successor === undefined ? row : { ...row, team: successor.id };
    });
  }
}
