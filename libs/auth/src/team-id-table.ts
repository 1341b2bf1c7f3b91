import { numberedTeamName } from '@sluice/core';
import { join, sql, type Session } from '@sluice/storage';
import { teamIdOf, type TeamRow } from './stored';

const BATCH = 1000;

type Reader = Pick<Session, 'rows'>;

/** One team that has, or once had, a name. These rows are never deleted, so that no id is given out twice. */
export interface TeamIdRow {
  readonly name: string;
  /** Counts the teams of this name, from 1. */
  readonly number: number;
  readonly id: string;
  readonly source: 'api' | 'config';
}

/** The teams that have had each of these names, oldest first. */
export async function readTeamIds(reader: Reader, names: readonly string[]): Promise<Map<string, TeamIdRow[]>> {
  const found = new Map<string, TeamIdRow[]>();
  for (const left = [...new Set(names)]; left.length > 0;) {
    const query = sql`select * from sluice.team_ids where name in (${join(left.splice(0, BATCH))}) order by number`;
    for (const row of await reader.rows<TeamIdRow>(query))
      if (found.get(row.name)?.push(row) === undefined) found.set(row.name, [row]);
  }
  return found;
}

/**
 * The ids of those teams from the config that have one already. Such a team continues a stored team of its name
 * that still exists, or else the latest team of its name if that was from the config too.
 */
export async function readDeclaredIds(reader: Reader, names: readonly string[]): Promise<Map<string, string>> {
  const ids = new Map<string, string>();
  for (const [name, rows] of await readTeamIds(reader, names)) {
    const latest = rows.at(-1);
    if (latest?.source === 'config') ids.set(name, latest.id);
  }
  for (const left = [...names]; left.length > 0;) {
    const query = sql`select * from sluice.teams where name in (${join(left.splice(0, BATCH))}) and deleted_at is null`;
    for (const row of await reader.rows<TeamRow>(query)) ids.set(row.name, teamIdOf(row));
  }
  return ids;
}

/** Gives a new team an id that no team has had. The caller's transaction must hold the lock of a `Change`. */
export async function addTeamId(session: Session, name: string, source: TeamIdRow['source']): Promise<string> {
  // A replica of the previous release stores a team without recording its id.
  await session.run(sql`insert into sluice.team_ids
    select name, 1, name, 'api', created_at from sluice.teams where name = ${name} on conflict do nothing`);
  const number = ((await readTeamIds(session, [name])).get(name)?.at(-1)?.number ?? 0) + 1;
  const id = number === 1 ? name : numberedTeamName(name, number);
  await session.run(sql`insert into sluice.team_ids values (${join([name, number, id, source, Date.now()])})`);
  // Console sessions name their team, and those of an earlier team must not carry over.
  if (number > 1) await session.run(sql`delete from sluice.sign_ins where team = ${name}`);
  return id;
}
