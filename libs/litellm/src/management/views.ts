import { Injectable } from '@nestjs/common';
import { memberSettings, type UserRow } from '@sluice/accounts';
import { Spending } from '@sluice/budgets';
import { withDefaults } from '@sluice/config';
import { accountOf, isoTime, memberId, periodAt, type AccountKind } from '@sluice/core';
import { Ledger } from '@sluice/ledger';
import { Database } from '@sluice/storage';
import { periodOf } from '../accounts/durations';
import type { Settings } from '../accounts/facts';
import { fromModels, type LitellmKind } from '../accounts/model-lists';
import { NO_ALIAS } from '../accounts/names';
import { permissionOf } from '../accounts/tool-permissions';
import { groupBy } from '../group-by';
import { budgetTableOf, limitsOf } from './budget-columns';
import type { Key } from './key-finder';
import { TeamFinder, labelOf, type Team } from './team-finder';
import { isListed } from './users/members';
import { PeopleRepository, type TeamMember } from './users/people.repository';
import { UserFinder, nameOf, type UserName } from './users/user-finder';

export type View = Record<string, unknown> & { readonly spend: number };

interface ViewSource {
  readonly id: string;
  readonly settings: Settings;
  readonly createdAt: number | undefined;
}

/** Describes accounts as the rows of LiteLLM's tables. */
@Injectable()
export class Views {
  constructor(
    private readonly spending: Spending,
    private readonly ledger: Ledger,
    private readonly finder: TeamFinder,
    private readonly users: UserFinder,
    private readonly database: Database,
  ) {}

  async keys(keys: readonly Key[]): Promise<View[]> {
    const label = await this.finder.labels(keys.map(({ team }) => team));
    const common = await this.common('key', keys);
    const userOf = await this.users.labels(keys.map(({ userId }) => userId));
    return keys.map((key, i) => {
      const { expires_at, litellm } = key.settings;
      return {
        token: key.token,
        key_name: `sk-...${key.hint}`,
        key_alias: aliasOf(key),
        expires: expires_at ?? null,
        user_id: userOf(key.userId) ?? null,
        team_id: label(key.team)?.team_id ?? null,
        created_by: litellm?.created_by ?? null,
        allowed_routes: litellm?.allowed_routes ?? [],
        ...{ aliases: {}, config: {}, permissions: {}, budget_id: litellm?.budget_id ?? null },
        ...(common[i] as View),
      };
    });
  }

  async key(key: Key): Promise<View> {
    return (await this.keys([key]))[0] as View;
  }

  async teams(teams: readonly Team[]): Promise<View[]> {
    const [common, members] = [await this.common('team', teams), await this.membersOf(teams)];
    return teams.map((team, i) => ({
      ...labelOf(team),
      members_with_roles: (members.get(team.id) ?? []).flatMap((member) => {
        const settings: Settings = memberSettings(member);
        return isListed(settings) ? { role: settings.litellm?.role ?? 'user', ...nameOfMember(member) } : [];
      }),
      ...{ admins: [], members: [] },
      team_member_budget_table: budgetTableOf(memberDefaultsOf(team)).litellm_budget_table,
      ...(common[i] as View),
    }));
  }

  async team(team: Team): Promise<View> {
    return (await this.teams([team]))[0] as View;
  }

  /** Returns the memberships of these teams, each with the budget and the limits that are in effect for it. */
  async memberships(teams: readonly Team[], only?: readonly UserRow[]): Promise<(View & { team_id: string })[]> {
    const [members, ids] = [await this.membersOf(teams), only && new Set(only.map(({ id }) => id))];
    const items = teams.flatMap((team) =>
      (members.get(team.id) ?? [])
        .filter(({ user_id }) => ids?.has(user_id) ?? true)
        .map((member) => ({
          id: memberId(member.user_id, team.id),
          settings: withDefaults(memberSettings(member), memberDefaultsOf(team)),
          names: { user_id: nameOfMember(member).user_id, team_id: labelOf(team).team_id },
        })),
    );
    const spends = await this.spends('member', items);
    return items.map(({ names, settings }, i) => ({ ...names, ...(spends[i] as View), ...budgetTableOf(settings) }));
  }

  /** Returns the fields that keys, teams and users have in common. */
  async common(kind: LitellmKind, items: readonly ViewSource[]): Promise<View[]> {
    const spends = await this.spends(kind, items);
    return items.map(({ settings, createdAt }, i) => {
      const { litellm, guardrails = [], budget } = settings;
      const increase = kind === 'key' && budget?.increase;
      return {
        models: fromModels(settings.models, litellm?.models, kind),
        ...(spends[i] as View),
        ...limitsOf(settings),
        blocked: settings.blocked ?? false,
        metadata: {
          ...settings.metadata,
          ...(guardrails.length > 0 && { guardrails }),
          ...(increase && { temp_budget_increase: increase.usd, temp_budget_expiry: increase.expires_at }),
        },
        ...(kind !== 'user' && settings.tools && { object_permission: permissionOf(settings) }),
        organization_id: litellm?.organization_id ?? null,
        created_at: isoTime(createdAt),
        updated_at: null,
      };
    });
  }

  /** Returns what each account has spent in its current period. */
  async spends(kind: AccountKind, items: readonly Pick<ViewSource, 'id' | 'settings'>[]): Promise<View[]> {
    const isComplete = await this.catchUp();
    const spent = await this.spending.spent(
      items.map(({ id, settings }) => ({
        account: accountOf(kind, id),
        start: periodAt(periodOf(settings), Date.now()).start,
      })),
    );
    return spent.map((amount) => ({ spend: amount / 1e9, ...(!isComplete && { spend_incomplete: true }) }));
  }

  /** A ledger backlog must not fail a view, which is also the response to a change that is already committed. */
  catchUp(): Promise<boolean> {
    return this.ledger.tryCatchUp();
  }

  private async membersOf(teams: readonly Team[]): Promise<Map<string, TeamMember[]>> {
    const members = await new PeopleRepository(this.database).membersOf(teams.map(({ id }) => id));
    return new Map(groupBy(members, ({ team }) => team));
  }
}

function memberDefaultsOf({ settings: { member_budget, member_limits } }: Team): Settings {
  return { ...(member_limits as Settings), ...(member_budget && { budget: member_budget }) };
}

function nameOfMember({ user_id, email, user_settings }: TeamMember): UserName {
  return nameOf({ id: user_id, email, settings: user_settings });
}

export function aliasOf(key: Key | undefined): string | null {
  return key === undefined || key.settings.name === NO_ALIAS ? null : key.settings.name;
}
