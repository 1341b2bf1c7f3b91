import { Injectable } from '@nestjs/common';
import { keySettings, resolveTeamName, teamSettings, type AccountTransaction, type KeyRow } from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { Catalog } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { conflict, isoTime, teamNameOf } from '@sluice/core';
import { after } from '../accounts/durations';
import type { Settings, SettingsOfKey } from '../accounts/facts';
import type { Fields } from '../accounts/fields';
import { NO_ALIAS, isUserTeam, teamName, userTeamName } from '../accounts/names';
import { readRoutes } from '../accounts/read-policy';
import { settingsOf } from './declared';
import { refuse } from './request-input';
import { KeyFinder } from './key-finder';
import { policyInput } from './policy-input';

const MAX_ALIAS = 200;

export function hasRateLimits({ rpm, tpm, max_concurrent }: Settings): boolean {
  return (rpm ?? tpm ?? max_concurrent) !== undefined;
}

/** Turns a request for a key into the editor's input, inside the editor's transaction. */
@Injectable()
export class KeyInput {
  constructor(
    private readonly config: ConfigStore,
    private readonly catalog: Catalog,
    private readonly finder: KeyFinder,
  ) {}

  async read(
    principal: Principal,
    fields: Fields,
    change: AccountTransaction,
    row: KeyRow | undefined,
  ): Promise<object> {
    const before: SettingsOfKey = row === undefined ? { name: NO_ALIAS } : keySettings(row);
    const [teamId, user_id] = [fields.text('team_id'), fields.text('user_id')];
    const allowed_routes = readRoutes(fields);
    if (allowed_routes && before.role !== undefined)
      refuse('allowed_routes', 'cannot be enforced on a key that has a role');
    if (fields.text('organization_id') && fields.raw('organization_id') !== before.litellm?.organization_id)
      refuse('organization_id', 'cannot be enforced, since Sluice has no organizations');
    const own = {
      name: await this.name(principal, fields, change, before),
      expires_at: readExpiry(fields, change.time, before),
      team: await this.team(principal, change, teamId, user_id, row),
    };
    const facts = { user_id, allowed_routes, created_by: row === undefined ? principal.keyId : undefined };
    return { ...policyInput(fields, 'key', before, this.catalog.current, facts), ...own };
  }

  private async name(
    principal: Principal,
    fields: Fields,
    change: AccountTransaction,
    before: SettingsOfKey,
  ): Promise<string> {
    const alias = fields.text('key_alias');
    if (alias === undefined || alias === before.name) return before.name;
    if (alias === null) return NO_ALIAS;
    if (alias.trim() === '' || [...alias].length > MAX_ALIAS)
      refuse('key_alias', `must be 1 to ${MAX_ALIAS} characters`);
    if ((await this.finder.ids(principal, { alias }, change)).length > 0)
      throw conflict('key_alias_exists', 'A key with this key_alias already exists.');
    return alias;
  }

  /** Returns the name of the key's team, or else of the team that represents its user. */
  private async team(
    principal: Principal,
    change: AccountTransaction,
    teamId: string | null | undefined,
    userId: string | null | undefined,
    row: KeyRow | undefined,
  ): Promise<string | null | undefined> {
    const [teamBefore = null, userBefore] = row
      ? [row.team && teamNameOf(row.team), (keySettings(row) as Settings).litellm?.user_id]
      : [];
    const kept = teamBefore !== null && !isUserTeam(teamBefore) ? teamBefore : null;
    const asked = teamId === undefined ? kept : teamId && teamName(teamId);
    const user = userId === undefined ? userBefore : (userId ?? undefined);
    if (row !== undefined && asked === kept && user === userBefore) return undefined;
    if (asked !== null && (await this.settings(change, resolveTeamName(principal, asked) ?? asked)) === undefined)
      refuse('team_id', 'names no team. Create it first');
    const team = asked ?? (row === undefined ? principal.confinedTo : undefined);
    const userTeam = user === undefined ? undefined : userTeamName(user);
    const limits = userTeam === undefined ? undefined : await this.settings(change, userTeam);
    if (team === undefined) return limits === undefined ? null : userTeam;
    if (team !== userTeam && limits !== undefined && hasRateLimits(limits))
      refuse('user_id', "names a user with rate limits, which Sluice cannot enforce on a team's key");
    return team;
  }

  private async settings(change: AccountTransaction, name: string): Promise<Settings | undefined> {
    const declared = this.config.current.access.teams.find((team) => team.name === name);
    if (declared !== undefined) return settingsOf(declared);
    const row = await change.teams.findByName(name);
    return row && teamSettings(row);
  }
}

export function readExpiry(fields: Fields, now: number, before?: SettingsOfKey): string | null | undefined {
  if (fields.text('expires') && fields.raw('expires') !== before?.expires_at)
    refuse('expires', 'cannot be set. Give a duration');
  const duration = fields.text('duration');
  if (duration === undefined) return undefined;
  if (duration === null || duration === '-1') return null;
  return isoTime(after(now, duration) ?? refuse('duration', 'must be a whole number with s, m, h, d, w or mo'));
}
