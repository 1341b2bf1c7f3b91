import { Injectable } from '@nestjs/common';
import { Spending } from '@sluice/budgets';
import { accountOf, isoTime, periodAt } from '@sluice/core';
import { Ledger } from '@sluice/ledger';
import { durationOf, periodOf } from '../accounts/durations';
import type { Settings } from '../accounts/facts';
import { fromModels, type LitellmKind } from '../accounts/model-lists';
import { NO_ALIAS } from '../accounts/names';
import type { Key } from './key-finder';
import { TeamFinder, labelOf, type Team } from './team-finder';

export type View = Record<string, unknown> & { readonly spend: number };

interface ViewSource {
  readonly settings: Settings;
  readonly createdAt: number | undefined;
}

/** Describes keys, teams and users as the rows of LiteLLM's tables. */
@Injectable()
export class Views {
  constructor(
    private readonly spending: Spending,
    private readonly ledger: Ledger,
    private readonly finder: TeamFinder,
  ) {}

  async keys(keys: readonly Key[]): Promise<View[]> {
    const label = await this.finder.labels(keys.map(({ team }) => team));
    const common = await this.common('key', keys, ({ id }) => accountOf('key', id));
    return keys.map((key, i) => {
      const { expires_at, litellm } = key.settings;
      return {
        token: key.token,
        key_name: `sk-...${key.hint}`,
        key_alias: aliasOf(key),
        expires: expires_at ?? null,
        user_id: litellm?.user_id ?? null,
        team_id: label(key.team)?.team_id ?? null,
        created_by: litellm?.created_by ?? null,
        allowed_routes: litellm?.allowed_routes ?? [],
        ...{ aliases: {}, config: {}, permissions: {}, budget_id: null },
        ...(common[i] as View),
      };
    });
  }

  async key(key: Key): Promise<View> {
    return (await this.keys([key]))[0] as View;
  }

  async teams(teams: readonly Team[]): Promise<View[]> {
    const common = await this.common('team', teams, ({ id }) => accountOf('team', id));
    return teams.map((team, i) => ({
      ...labelOf(team),
      members_with_roles: team.settings.litellm?.members ?? [],
      ...{ admins: [], members: [] },
      ...(common[i] as View),
    }));
  }

  async team(team: Team): Promise<View> {
    return (await this.teams([team]))[0] as View;
  }

  async user(user_id: string, user: Team): Promise<View> {
    const [common] = await this.common('user', [user], ({ id }) => accountOf('team', id));
    const { user_email = null, user_alias = null, user_role = null } = user.settings.litellm ?? {};
    return { user_id, user_email, user_alias, user_role, ...(common as View) };
  }

  private async common<T extends ViewSource>(
    kind: LitellmKind,
    items: readonly T[],
    account: (item: T) => string,
  ): Promise<View[]> {
    const now = Date.now();
    // A ledger backlog must not fail this view, which is also the response to a change that is already committed.
    const isComplete = await this.ledger.tryCatchUp();
    const spent = await this.spending.spent(
      items.map((item) => ({ account: account(item), start: periodAt(periodOf(item.settings), now).start })),
    );
    return items.map(({ settings, createdAt }, i) => {
      const { litellm, guardrails = [] } = settings;
      return {
        models: fromModels(settings.models, litellm?.models, kind),
        spend: (spent[i] ?? 0) / 1e9,
        ...(!isComplete && { spend_incomplete: true }),
        max_budget: settings.budget?.usd ?? null,
        soft_budget: litellm?.soft_budget ?? null,
        budget_duration: durationOf(settings),
        budget_reset_at: isoTime(periodAt(periodOf(settings), now).end),
        rpm_limit: settings.rpm ?? null,
        tpm_limit: settings.tpm ?? null,
        max_parallel_requests: settings.max_concurrent ?? null,
        blocked: settings.blocked ?? false,
        metadata: { ...settings.metadata, ...(guardrails.length > 0 && { guardrails }) },
        organization_id: litellm?.organization_id ?? null,
        model_max_budget: {},
        created_at: isoTime(createdAt),
        updated_at: null,
      };
    });
  }
}

export function aliasOf(key: Key | undefined): string | null {
  return key === undefined || key.settings.name === NO_ALIAS ? null : key.settings.name;
}
