import { MAX_LIMIT, isRecord, type ExtraBudgetInput, type PolicySettings } from '@sluice/config';
import { MAX_BUDGET_USD, isoTime, parseMoment } from '@sluice/core';
import { BUDGET_DURATIONS, periodOf, toPeriod } from './durations';
import type { Changes, Facts, Settings, SettingsOfTeam } from './facts';
import { isEmpty, type Fields } from './fields';

export const LIMITS = { rpm: 'rpm_limit', tpm: 'tpm_limit', max_concurrent: 'max_parallel_requests' } as const;

const MAX_BUDGETS = 20;
const BAD_PERIOD = `must be one of ${BUDGET_DURATIONS.join(', ')}: Sluice has no other periods`;

export interface SpendReading {
  readonly policy: Changes<PolicySettings>;
  readonly facts: Changes<Facts>;
}

export type Increase = NonNullable<NonNullable<PolicySettings['budget']>['increase']>;

/** Reads the budgets and limits that any account can have, as changes to `before`. */
export function readSpendPolicy(fields: Fields, before: Settings): SpendReading {
  const { budget, facts } = readBudget(fields, before);
  const main = budget === undefined ? before.budget : budget;
  return { policy: { ...readLimits(fields), budget, budgets: readExtraBudgets(fields, before, main?.period) }, facts };
}

/** Reads a temporary increase. An amount of zero or null removes it. */
export function readIncrease(fields: Fields): Increase | null | undefined {
  const [usd, expiry] = [fields.dollars('temp_budget_increase'), fields.text('temp_budget_expiry')];
  if (!usd) return usd === undefined || (usd === null && expiry === undefined) ? undefined : null;
  const until = expiry ? (parseMoment(expiry) ?? parseMoment(`${expiry.replace(' ', 'T')}Z`)) : undefined;
  if (until !== undefined) return { usd: Math.min(usd, MAX_BUDGET_USD), expires_at: isoTime(until) as string };
  fields.refuse('temp_budget_expiry', 'must be a time, such as 2030-01-31T12:00:00Z');
  return undefined;
}

/** Reads what a team gives each of its members, as changes to `before`. */
export function readMemberDefaults(
  fields: Fields,
  { member_budget, member_limits }: SettingsOfTeam,
): Changes<Pick<SettingsOfTeam, 'member_budget' | 'member_limits'>> {
  const own = fields.renamed({
    max_budget: 'team_member_budget',
    budget_duration: 'team_member_budget_duration',
    rpm_limit: 'team_member_rpm_limit',
    tpm_limit: 'team_member_tpm_limit',
  });
  const { budget } = readBudget(own, { budget: member_budget });
  const given = Object.entries(readLimits(own)).filter(([, limit]) => limit !== undefined);
  const limits = Object.entries({ ...member_limits, ...Object.fromEntries(given) }).filter(([, limit]) => limit);
  return {
    member_budget: budget && { ...member_budget, ...budget },
    member_limits: limits.length === 0 ? null : Object.fromEntries(limits),
  };
}

function readLimits(fields: Fields): Changes<Pick<PolicySettings, keyof typeof LIMITS>> {
  const limits = Object.entries(LIMITS).map(([ours, theirs]) => {
    const limit = fields.count(theirs);
    return [ours, limit && Math.min(limit, MAX_LIMIT)] as const;
  });
  return Object.fromEntries(limits);
}

function readBudget(
  fields: Fields,
  before: Settings,
): { budget: Changes<PolicySettings>['budget']; facts: Changes<Facts> } {
  const [max, soft] = [fields.dollars('max_budget'), fields.dollars('soft_budget')];
  const duration = fields.text('budget_duration');
  const period = duration === undefined ? periodOf(before) : toPeriod(duration);
  if (period === undefined) fields.refuse('budget_duration', BAD_PERIOD);
  const facts = { soft_budget: soft, budget_duration: period && duration };
  if ([max, soft, duration].every((value) => value === undefined)) return { budget: undefined, facts };
  const usd = max === undefined ? before.budget?.usd : max;
  if (usd == null) return { budget: null, facts };
  const alertAt = soft === undefined ? before.litellm?.soft_budget : soft;
  const alerts = alertAt && usd > 0 ? [Math.min(Math.max(Math.round((100 * alertAt) / usd), 1), 100)] : undefined;
  // The admin API edits a budget field by field, so only a null restores the default alerts.
  const cleared = soft === null && before.litellm?.soft_budget !== undefined ? { alerts: null as never } : {};
  const budget = { usd: Math.min(usd, MAX_BUDGET_USD), period: period ?? 'total', ...cleared };
  return { budget: alerts ? { ...budget, alerts } : budget, facts };
}

/** `model_max_budget` replaces the budgets that are for one model, and `budget_limits` replaces the others. */
function readExtraBudgets(
  fields: Fields,
  { budgets = [] }: Settings,
  mainPeriod: string | undefined,
): ExtraBudgetInput[] | null | undefined {
  const [byModel, windows] = [fields.record('model_max_budget'), fields.raw('budget_limits')];
  if (byModel === undefined && windows === undefined) return undefined;
  const ofModels = Object.entries(byModel ?? {}).flatMap(([model, value]) => {
    if (!/^[^\p{Cc}\p{Cs}]{1,256}$/u.test(model)) fields.refuse('model_max_budget', 'has an invalid model name');
    const entry = fields.within(`model_max_budget.${model}`, isRecord(value) ? value : { max_budget: value });
    return readEntry(entry).map((budget) => ({ ...budget, model }));
  });
  const ofPeriods = (isEmpty(windows) ? [] : [windows].flat()).flatMap((value) =>
    readEntry(fields.within('budget_limits', value)),
  );
  if (new Set([mainPeriod, ...ofPeriods.map(({ period }) => period)]).size <= ofPeriods.length)
    fields.refuse('budget_limits', 'has two budgets for one period, counting max_budget');
  const all = [
    ...(windows === undefined ? budgets.filter(({ model }) => !model) : ofPeriods),
    ...(byModel === undefined ? budgets.filter(({ model }) => model) : ofModels),
  ];
  if (all.length > MAX_BUDGETS) fields.refuse('model_max_budget', `and budget_limits can have ${MAX_BUDGETS} budgets`);
  return all.length === 0 ? null : all.slice(0, MAX_BUDGETS);
}

/** LiteLLM has two spellings for the amount and for the period. */
function readEntry(entry: Fields): ExtraBudgetInput[] {
  const [usd, otherUsd] = [entry.dollars('budget_limit'), entry.dollars('max_budget')];
  const [duration, otherDuration] = [entry.text('time_period'), entry.text('budget_duration')];
  const [amount, period] = [usd ?? otherUsd, toPeriod(duration ?? otherDuration)];
  if (period === undefined) entry.refuse(duration ? 'time_period' : 'budget_duration', BAD_PERIOD);
  entry.ignore('reset_at');
  entry.refuseUnread();
  return amount == null || period === undefined ? [] : [{ usd: Math.min(amount, MAX_BUDGET_USD), period }];
}
