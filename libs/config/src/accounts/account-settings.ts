import { DEFAULT_ALERTS, parseMoment, toNanoUsd, type Budget, type Policy } from '@sluice/core';
import type { AccountDefaults, OrganizationConfig, TeamConfig } from '../identity/access';
import type {
  KeyFields,
  OrganizationSection,
  PolicyFields,
  ProviderBudgetSection,
  RateFields,
  TeamSection,
} from './accounts.dto';
import type { BudgetInput, ExtraBudgetInput } from './budget.dto';

/**
 * Validated fields, in which an unset field is absent and never null. The database stores them as JSON in this shape,
 * so a field may be added, but no field may change its meaning.
 */
export type SettingsOf<Fields> = { readonly [Name in keyof Fields]: Readonly<NonNullable<Fields[Name]>> };

/** Stored with a key whose `tools` no admin set. No client can send it. */
type ToolOrigin = Readonly<{ tools_only_limit?: true }>;

export type PolicySettings = SettingsOf<PolicyFields> & ToolOrigin;
export type TeamSettings = SettingsOf<TeamSection>;
export type OrganizationSettings = SettingsOf<OrganizationSection>;
export type ProviderBudgetSettings = SettingsOf<ProviderBudgetSection>;
/** A key's team and its user have columns of their own. `expires_at` is stored as ISO 8601 in UTC. */
export type KeySettings = SettingsOf<Omit<KeyFields, 'team' | 'user'>> &
  ToolOrigin & {
    readonly name: string;
    /** True if a team admin other than the key's user may know its secret. */
    readonly delegated?: true;
  };

const NONE: readonly never[] = [];

export function toPolicy(settings: PolicySettings): Policy {
  const { models, rpm, tpm, rpd, tpd, budget, budgets, blocked = false, guardrails = NONE } = settings;
  const policy = {
    models,
    blocked,
    guardrails,
    limits: { rpm, tpm, rpd, tpd, maxConcurrent: settings.max_concurrent },
    budget: budget && toBudget(budget),
    extraBudgets: budgets?.map(toBudget) ?? NONE,
  };
  const { tools, tools_only_limit: toolsOnlyLimit } = settings;
  return tools === undefined ? policy : { ...policy, tools, toolsOnlyLimit };
}

export function toTeamConfig(name: string, settings: TeamSettings): TeamConfig {
  return {
    ...toPolicy(settings),
    name,
    weight: settings.weight ?? 1,
    logContent: settings.log_content ?? false,
    historyDays: settings.history_days,
    memberDefaults: toDefaults(settings.member_budget, settings.member_limits),
    customerDefaults: toDefaults(settings.customer_budget, settings.customer_limits),
  };
}

export function toOrganizationConfig(settings: OrganizationSettings): OrganizationConfig {
  return {
    ...toPolicy(settings),
    userDefaults: toDefaults(settings.user_budget, settings.user_limits),
    memberKeys: { max: settings.member_max_keys ?? 5, maxDays: settings.member_max_key_days ?? 30 },
    customerDefaults: toDefaults(settings.customer_budget, settings.customer_limits),
  };
}

export function toProviderPolicy(name: string, settings: ProviderBudgetSettings): Policy {
  return { ...toPolicy(settings), providers: [...new Set(settings.providers ?? [name])] };
}

/**
 * Fills an account's unset budget and limits from the first of the defaults that has each. A default budget does not
 * apply if the account's `budgets` has one for the same period and all models.
 */
export function withDefaults(own: PolicySettings, ...defaults: (AccountDefaults | undefined)[]): PolicySettings {
  const merged = Object.assign({}, ...defaults.toReversed(), own) as PolicySettings;
  const isReplaced = own.budgets?.some(({ model, period }) => !model && period === merged.budget?.period);
  return isReplaced ? { ...merged, budget: own.budget } : merged;
}

/** Returns what is wrong with the field `budgets`, as the end of a sentence that starts with its name. */
export function budgetsProblem({ budget, budgets = [] }: PolicySettings, isProvider = false): string | undefined {
  const seen = new Set(budget && [`${budget.period} `]);
  for (const { period, model } of budgets) {
    if (isProvider && model?.includes('*')) return "must name a provider's model exactly, with no *";
    if (seen.size === seen.add(`${period} ${model ?? ''}`).size)
      return `repeats the budget for the period "${period}" and ${model ? `the model "${model}"` : 'all models'}`;
  }
  return undefined;
}

function toBudget({ usd, period, alerts, model, increase }: Readonly<ExtraBudgetInput>): Budget {
  return {
    limit: toNanoUsd(usd),
    period,
    alerts: alerts ?? DEFAULT_ALERTS,
    model: model ?? undefined,
    increase: increase ? { amount: toNanoUsd(increase.usd), until: parseMoment(increase.expires_at) ?? 0 } : undefined,
  };
}

function toDefaults(budget: BudgetInput | undefined, limits: RateFields = {}): AccountDefaults | undefined {
  const given = Object.entries({ ...limits, budget }).filter(([, value]) => value != null);
  return given.length === 0 ? undefined : Object.fromEntries(given);
}
