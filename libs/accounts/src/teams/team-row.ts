import { toTeamConfig, type TeamConfig, type TeamSettings } from '@sluice/config';
import { createAccount, type Account } from '@sluice/core';

export interface TeamRow {
  /** Null if an earlier release stored the team, in which case its id is its name. Read it with `teamIdOf`. */
  readonly id: string | null;
  readonly name: string;
  /** JSON. Read it with `teamSettings`. */
  readonly settings: string;
  readonly created_at: number;
  readonly deleted_at: number | null;
  readonly revision: number;
}

/** A team's account. All the principals of a team share this one object. */
export type Team = Account & { readonly policy: TeamConfig };

export function createTeam(id: string, config: TeamConfig): Team {
  return createAccount('team', id, config.name, config) as Team;
}

export function teamIdOf({ id, name }: Pick<TeamRow, 'id' | 'name'>): string {
  return id ?? name;
}

export function teamSettings({ settings }: TeamRow): TeamSettings {
  return JSON.parse(settings) as TeamSettings;
}

export function toTeam(row: TeamRow): Team {
  return createTeam(teamIdOf(row), toTeamConfig(row.name, teamSettings(row)));
}
