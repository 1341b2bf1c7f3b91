import { Injectable } from '@nestjs/common';
import {
  MAX_TEAMS,
  AccountStore,
  TeamListing,
  TeamNames,
  canSeeTeamName,
  teamIdOf,
  teamSettings,
  type TeamRow,
} from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { notFound, teamNameOf } from '@sluice/core';
import type { SettingsOfTeam } from '../accounts/facts';
import { teamName } from '../accounts/names';
import { settingsOfTeam } from './declared';
import { withoutKeys } from './request-input';

export interface Team {
  /** The team's id in Sluice, under which its spend is stored. */
  readonly id: string;
  readonly name: string;
  readonly settings: SettingsOfTeam;
  /** Absent for a team that the config declares. */
  readonly createdAt: number | undefined;
}

/** A team's id and alias in LiteLLM's terms. */
export interface TeamLabel {
  readonly team_id: string;
  readonly team_alias: string | null;
}

@Injectable()
export class TeamFinder {
  constructor(
    private readonly store: AccountStore,
    private readonly listing: TeamListing,
    private readonly names: TeamNames,
  ) {}

  /** Returns the teams that the principal may see, ordered by name. */
  async visible(principal: Principal, only?: string): Promise<Team[]> {
    const name = only ?? principal.confinedTo;
    if (!canSeeTeamName(principal, name)) return [];
    return (await this.listing.list(principal, name, undefined, MAX_TEAMS)).map(({ team, row }) =>
      row
        ? fromRow(row)
        : { id: team.id, name: team.name, settings: settingsOfTeam(team.policy), createdAt: undefined },
    );
  }

  async one(principal: Principal, teamId: string): Promise<Team> {
    const [team] = await this.visible(principal, teamName(teamId));
    if (team === undefined) throw notFound('team', withoutKeys(teamId));
    return team;
  }

  /** Returns a function that labels any of these team ids, even a deleted team's. */
  async labels(ids: readonly (string | null)[]): Promise<(id: string | null) => TeamLabel | undefined> {
    const rows = await this.store.teams.findByNames(ids.flatMap((id) => (id ? teamNameOf(id) : [])));
    const found = new Map(rows.map((row) => [teamIdOf(row), labelOf(fromRow(row))]));
    const nameOf = await this.names.namesOf(ids);
    return (id) => {
      if (!id) return undefined;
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
