import { MAX_TEAMS } from '@sluice/accounts';
import { ConfigError } from '@sluice/config';
import type { Existing } from './existing';
import type { Report } from './report';
import type { WantedKey, WantedTeam } from './wanted';

/**
 * Fits the import within the limit on teams. Each user needs a team, so if there are too many, users whose team would
 * restrict no key are left out.
 */
export function fitTeams(
  all: { teams: WantedTeam[]; users: WantedTeam[]; keys: WantedKey[] },
  existing: Existing,
  report: Report,
): typeof all {
  const { teams, users, keys } = all;
  const live = [...existing.teams.values()].filter(({ deleted_at }) => deleted_at === null).map(({ name }) => name);
  const countWith = (some: readonly WantedTeam[]): number =>
    new Set([...live, ...[...teams, ...some].map(({ name }) => name)]).size;
  if (countWith(users) <= MAX_TEAMS) return all;
  const inUse = new Set(keys.map(({ settings }) => settings.team));
  const isNeeded = ({ name, settings: { metadata, ...limits } }: WantedTeam): boolean =>
    existing.teams.has(name) || (inUse.has(name) && Object.keys(limits).length > 0);
  const needed = users.filter(isNeeded);
  if (countWith(needed) > MAX_TEAMS)
    throw new ConfigError([
      `Sluice holds at most ${MAX_TEAMS} teams, and LiteLLM's teams and its users with limits would make ${countWith(needed)}. Nothing was imported.`,
    ]);
  const omitted = new Set(users.filter((user) => !isNeeded(user)).map(({ name }) => name));
  report.add(
    'Not imported',
    `Users who limit none of their keys, since Sluice holds at most ${MAX_TEAMS} teams: ${omitted.size}`,
  );
  const reassigned = keys.map((key) =>
    omitted.has(key.settings.team ?? '') ? { ...key, settings: { ...key.settings, team: undefined } } : key,
  );
  return { teams, users: needed, keys: reassigned };
}
