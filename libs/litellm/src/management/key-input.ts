import { Injectable } from '@nestjs/common';
import {
  AccountDirectory,
  TeamLookup,
  keySettings,
  resolveTeamName,
  type AccountTransaction,
  type KeyRow,
} from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { Catalog } from '@sluice/catalog';
import { conflict, isoTime, teamNameOf } from '@sluice/core';
import { after } from '../accounts/durations';
import type { SettingsOfKey } from '../accounts/facts';
import type { Fields } from '../accounts/fields';
import { NO_ALIAS, teamName } from '../accounts/names';
import { readRoutes } from '../accounts/read-policy';
import { refuse } from './request-input';
import { KeyFinder } from './key-finder';
import { policyInput, withBudgetRow } from './policy-input';
import { checkNothingAdopted } from './tools-input';
import { Members } from './users/members';
import { UserFinder } from './users/user-finder';

const MAX_ALIAS = 200;

/** Turns a request for a key into the editor's input, inside the editor's transaction. */
@Injectable()
export class KeyInput {
  constructor(
    private readonly directory: AccountDirectory,
    private readonly teams: TeamLookup,
    private readonly users: UserFinder,
    private readonly members: Members,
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
    const allowed_routes = readRoutes(fields);
    if (allowed_routes && before.role !== undefined)
      refuse('allowed_routes', 'cannot be enforced on a key that has a role');
    if (fields.text('organization_id') && fields.raw('organization_id') !== before.litellm?.organization_id)
      refuse('organization_id', 'cannot be enforced, since Sluice has only one organization');
    const own = {
      name: await this.name(principal, fields, change, before),
      expires_at: readExpiry(fields, change.time, before),
      ...(await this.owners(principal, change, fields, row)),
    };
    const facts = {
      budget_id: fields.text('budget_id'),
      allowed_routes,
      created_by: row === undefined ? principal.keyId : undefined,
    };
    const { input, increase } = policyInput(fields, 'key', before, this.catalog.current, facts);
    if (input.tools && principal.role === 'admin') checkNothingAdopted(fields, before);
    this.checkTags(input.metadata?.tags, before);
    return { ...(await withBudgetRow(change, before, input, increase)), ...own };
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

  /** Returns the key's team and user, if the request changes either. */
  private async owners(
    principal: Principal,
    change: AccountTransaction,
    fields: Fields,
    row: KeyRow | undefined,
  ): Promise<{ team?: string | null; user?: string | null }> {
    const [givenTeam, givenUser] = [fields.text('team_id'), fields.text('user_id')];
    const [teamBefore, userBefore] = [row?.team ? teamNameOf(row.team) : null, row?.user_id ?? null];
    const asked = givenTeam === undefined ? teamBefore : givenTeam && teamName(givenTeam);
    const user = givenUser === undefined ? userBefore : givenUser;
    const known = user && ((await this.users.find(user, change))?.id ?? user);
    if (row !== undefined && asked === teamBefore && known === userBefore) return {};
    const team = asked === null && row !== undefined ? undefined : resolveTeamName(principal, asked ?? undefined);
    const teamId =
      team && ((await this.teams.findId(change, team)) ?? refuse('team_id', 'names no team. Create it first'));
    return { team: team ?? null, user: user && (await this.members.forKey(change, principal, user, teamId)) };
  }

  /** LiteLLM charges a key's requests to the key's tags. Sluice does not, so a tag's limits would miss the key. */
  private checkTags(tags: unknown, before: SettingsOfKey): void {
    const isLimited = (tag: unknown): boolean => {
      const account = typeof tag === 'string' ? this.directory.named.find('tag', tag)?.account : undefined;
      return (
        account !== undefined && (account.budgets.length > 0 || Object.values(account.policy.limits).some(Boolean))
      );
    };
    const known = [before.metadata?.tags].flat();
    if ([tags].flat().some((tag) => !known.includes(tag) && isLimited(tag)))
      refuse('tags', 'names a tag with a budget or limits, which apply only to requests that carry the tag');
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
