import { readInBatches } from '@sluice/accounts';
import { join, sql, type Session } from '@sluice/storage';

/** A team in the config whose name an earlier team had, so that its id differs from its name. */
export interface Successor {
  readonly name: string;
  readonly id: string;
  readonly created_at: number;
}

/** Returns the successors, oldest first. The ledger only reads this table, which the accounts library owns. */
export function findSuccessors(session: Session): Promise<Successor[]> {
  return session.rows(
    sql`select name, id, created_at from sluice.team_ids where source = 'config' and id <> name order by number`,
  );
}

/** Returns the teams that stood for LiteLLM's users until migration 5, with the user that each became. */
export function findConvertedTeams(session: Session): Promise<{ team: string; user_id: string }[]> {
  return session.rows(sql`select team, user_id from sluice.converted_teams`);
}

/** Returns the user of each of these keys that has one. The ledger only reads this table. */
export async function findUsersOfKeys(session: Session, ids: readonly string[]): Promise<Map<string, string>> {
  const rows = await readInBatches<{ id: string; user_id: string }>(ids, (batch) =>
    session.rows(sql`select id, user_id from sluice.keys where id in (${join(batch)}) and user_id is not null`),
  );
  return new Map(rows.map(({ id, user_id }) => [id, user_id]));
}
