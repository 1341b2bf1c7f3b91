import { Injectable } from '@nestjs/common';
import { MAX_TEAMS, maySee, maySeeNamed, notFound } from '@sluice/admin';
import { Directory, Registry, TeamNames, teamIdOf, teamSettings, type Principal, type TeamRow } from '@sluice/auth';
import { ConfigStore } from '@sluice/config';
import { teamNameOf } from '@sluice/core';
import { Database, join, sql } from '@sluice/storage';
import type { Settings } from '../accounts/facts';
import { isUserTeam, teamName } from '../accounts/names';
import { settingsOf } from './declared';
import { withoutKeys } from './given';

/** A Sluice team, which to LiteLLM is a team or a user. */
export interface Team {
  /** Sluice's id, under which its spend is stored. */
  readonly id: string;
  readonly name: string;
  readonly settings: Settings;
  /** Absent for one from the config. */
  readonly createdAt: number | undefined;
}

/** How LiteLLM names a team. */
export interface TeamLabel {
  readonly team_id: string;
  readonly team_alias: string | null;
}

@Injectable()
export class TeamFinder {
  constructor(
    private readonly registry: Registry,
    private readonly database: Database,
    private readonly config: ConfigStore,
    private readonly directory: Directory,
    private readonly names: TeamNames,
  ) {}

  /** Those that the caller may see, users' included, by name. One in the config hides a stored one. */
  async visible(caller: Principal, only?: string): Promise<Team[]> {
    const name = only ?? caller.confinedTo;
    if (!maySeeNamed(caller, name)) return [];
    await this.directory.resolveIds();
    const stored = (await this.registry.teams({ name, after: undefined, limit: MAX_TEAMS })).map(fromRow);
    const declared = this.config.current.access.teams
      .filter((team) => team.name === (name ?? team.name))
      .flatMap((team) => this.directory.team(team.name) ?? [])
      .map((team): Team => ({ id: team.id, name: team.name, settings: settingsOf(team), createdAt: undefined }));
    const byName = new Map([...stored, ...declared].map((team) => [team.name, team]));
    return [...byName.values()].filter(({ id }) => maySee(caller, id)).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  async one(caller: Principal, teamId: string): Promise<Team> {
    const [team] = await this.visible(caller, teamName(teamId));
    if (team === undefined) throw notFound('team', withoutKeys(teamId));
    return team;
  }

  /** Gives a function that labels any of these teams by id, even a deleted one. A user's team is none to LiteLLM. */
  async labels(ids: readonly (string | null)[]): Promise<(id: string | null) => TeamLabel | undefined> {
    const found = new Map<string, TeamLabel>();
    for (const left = [...new Set(ids)].flatMap((id) => (id ? teamNameOf(id) : [])); left.length > 0;) {
      const query = sql`select * from sluice.teams where name in (${join(left.splice(0, 1000))})`;
      for (const row of await this.database.rows<TeamRow>(query)) found.set(teamIdOf(row), labelOf(fromRow(row)));
    }
    const nameOf = await this.names.namesOf(ids);
    return (id) => {
      if (!id || isUserTeam(id)) return undefined;
      const name = nameOf(id) as string;
      return (name === teamNameOf(id) ? found.get(id) : undefined) ?? { team_id: name, team_alias: null };
    };
  }
}

export function labelOf({ name, settings: { litellm } }: Team): TeamLabel {
  return { team_id: litellm?.team_id ?? name, team_alias: litellm?.team_alias ?? null };
}

function fromRow(row: TeamRow): Team {
  return { id: teamIdOf(row), name: row.name, settings: teamSettings(row), createdAt: row.created_at };
}
