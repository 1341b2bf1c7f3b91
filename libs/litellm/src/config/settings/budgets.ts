import { hash } from 'node:crypto';
import { MAX_LIMIT, TAG_NAME } from '@sluice/config';
import { MAX_BUDGET_USD, type Period } from '@sluice/core';
import { toPeriod } from '../../accounts/durations';
import { LIMITS } from '../../accounts/read-budgets';
import type { LitellmFile } from '../input/read-file';
import { Section, isOn } from '../input/section';
import { isMapping, unlessEmpty, type Mapping } from '../input/values';
import type { Deployment, GivenBudget } from '../model-list/deployment';
import type { LostControl } from './controls';

type Budget = { readonly usd: number; readonly period: Period };

/** Translates the budgets in a LiteLLM file. One that Sluice cannot enforce is added to `lost`. */
export class BudgetSettings {
  constructor(
    private readonly file: LitellmFile,
    private readonly deployments: readonly Deployment[],
    private readonly lost: LostControl[],
  ) {}

  /** Returns the sections of Sluice's file, and the id of the stored budget that is every customer's default. */
  read(): { sections: Mapping; customerBudgetId: string | undefined } {
    const { litellm } = this.file;
    const organization = unlessEmpty({
      budget: this.ofProxy(),
      ...this.ofUsers(),
      customer_budget: this.ofCustomers(),
    });
    const provider_budgets = unlessEmpty({ ...this.ofVendors(), ...this.ofDeployments() });
    const id = litellm.string('max_end_user_budget_id');
    const where = litellm.at('max_end_user_budget_id');
    // The stored budget is applied to the stored organization, which an organization in the file would hide.
    if (id !== undefined && organization !== undefined)
      this.lost.push(['max_end_user_budget_id', `${where}, beside a proxy-wide or a default budget`]);
    else if (id !== undefined) this.warnOfTeams(where);
    const sections = { organization, tags: unlessEmpty(this.ofTags()), provider_budgets };
    return { sections, customerBudgetId: organization === undefined ? id : undefined };
  }

  private ofProxy(): Budget | undefined {
    const given = this.given(this.file.litellm, 'max_budget', 'budget_duration');
    // LiteLLM reads zero as no budget.
    const budget = given.usd === 0 ? undefined : this.toBudget(given);
    if (budget !== undefined)
      this.file.notices.add(given.control[1], 'it applies to the master key too, and a model with no price is refused');
    return budget;
  }

  private ofUsers(): Mapping {
    const { litellm, notices } = this.file;
    const params = litellm.section('default_internal_user_params');
    const own = this.given(params, 'max_budget', 'budget_duration', 'default_internal_user_params');
    const usual = this.given(litellm, 'max_internal_user_budget', 'internal_user_budget_duration');
    const given = { ...(own.usd === undefined ? usual : own), duration: own.duration ?? usual.duration };
    // A budget of zero confines users to team keys in LiteLLM, and would stop those keys too in Sluice.
    if (given.usd === 0) this.lost.push([given.control[0], `${given.control[1]} of 0`]);
    const user_budget = given.usd === 0 ? undefined : this.toBudget(given);
    if (user_budget !== undefined)
      notices.add(
        given.control[1],
        "it applies to every user who has no budget, and to all of the user's keys in any team",
      );
    const user_limits = unlessEmpty(this.limits(params, 'default_internal_user_params'));
    params.take('models');
    for (const [key, value] of params.unread)
      if (isOn(value)) notices.notApplied(params.at(key), 'a user gets only a default budget and default limits');
    return { user_budget, user_limits };
  }

  private ofCustomers(): Budget | undefined {
    const given = this.given(this.file.litellm, 'max_end_user_budget', 'budget_duration');
    const budget = this.toBudget(given);
    if (budget !== undefined) this.warnOfTeams(given.control[1]);
    return budget;
  }

  private ofTags(): Mapping {
    const tags = this.entries(this.file.litellm, 'tag_budget_config').flatMap(([name, policy, where]) => {
      if (TAG_NAME.test(name)) return [[name, policy] as const];
      this.lost.push(['tag_budget_config', `${where}, which is not a valid tag`]);
      return [];
    });
    if (tags.length > 0)
      this.file.notices.add(
        this.file.litellm.at('tag_budget_config'),
        "it counts the tags that a request carries, and not those in a key's or team's metadata",
      );
    return Object.fromEntries(tags);
  }

  private ofVendors(): Mapping {
    const { router, notices } = this.file;
    const budgets = this.entries(router, 'provider_budget_config').flatMap(([vendor, { budget, ...limits }, where]) => {
      const ofVendor = this.deployments.filter(({ prefix }) => prefix === vendor);
      const providers = [...new Set(ofVendor.map(({ connection }) => connection.name))];
      if (unlessEmpty(limits)) this.lost.push(['provider_budget_config', `the rate limits of ${where}`]);
      if (providers.length === 0) notices.notApplied(where, 'no deployment that is served has that provider');
      return providers.length === 0 || budget === undefined ? [] : [[vendor, { providers, budget }] as const];
    });
    return Object.fromEntries(budgets);
  }

  /** Spend is kept by provider and model, so deployments that have both in common also share their spend. */
  private ofDeployments(): Mapping {
    const budgets = this.deployments.flatMap((deployment) => {
      const { connection, model, budget: given } = deployment;
      const budget = this.toBudget(given);
      if (budget === undefined) return [];
      if (model.includes('*')) {
        this.lost.push([given.control[0], `${given.control[1]} of a wildcard`]);
        return [];
      }
      const isShared = this.deployments.some(
        (other) => other !== deployment && other.connection.name === connection.name && other.model === model,
      );
      if (isShared)
        this.file.notices.add(given.control[1], 'it also covers the other deployments of the same provider and model');
      const name = `deployment-${hash('sha256', JSON.stringify([connection.name, model, budget])).slice(0, 12)}`;
      return [[name, { providers: [connection.name], budgets: [{ ...budget, model }] }] as const];
    });
    return Object.fromEntries(budgets);
  }

  /** Reads a mapping from names to budgets. The names are case-sensitive, so it is not read as a section. */
  private entries(parent: Section, setting: string): [name: string, policy: Mapping, where: string][] {
    const given = parent.take(setting);
    if (!isMapping(given) && isOn(given)) this.lost.push([setting, `${parent.at(setting)}, which is not a mapping`]);
    return Object.entries(isMapping(given) ? given : {}).map(([name, value]) => {
      const entry = new Section(`${parent.at(setting)}.${name}`, value, this.file.notices);
      const [one, other] = [
        this.given(entry, 'budget_limit', 'time_period', setting),
        this.given(entry, 'max_budget', 'budget_duration', setting),
      ];
      const budget = this.toBudget({
        ...(one.usd === undefined ? other : one),
        duration: one.duration ?? other.duration,
      });
      const limits = this.limits(entry, setting);
      for (const [key] of entry.unread) this.lost.push([setting, entry.at(key)]);
      return [name, { budget, ...limits }, entry.path];
    });
  }

  private limits(section: Section, setting: string): Mapping {
    const limits = Object.entries(LIMITS).map(([ours, theirs]) => {
      const limit = section.number(theirs);
      if (limit === 0) this.lost.push([setting, `${section.at(theirs)} of 0`]);
      return [ours, limit ? Math.min(Math.ceil(limit), MAX_LIMIT) : undefined] as const;
    });
    return Object.fromEntries(limits);
  }

  private given(section: Section, amount: string, duration: string, name = amount): GivenBudget {
    return { usd: section.number(amount), duration: section.string(duration), control: [name, section.at(amount)] };
  }

  /** Files use a huge amount to mean no budget. As a budget, it would only make Sluice refuse models with no price. */
  private toBudget({ usd, duration, control: [name, where] }: GivenBudget): Budget | undefined {
    if (usd === undefined) return undefined;
    if (usd >= MAX_BUDGET_USD)
      return void this.file.notices.notApplied(where, 'a billion dollars or more counts as no budget');
    const period = toPeriod(duration);
    if (period === undefined) this.lost.push([name, `${where} with the period ${duration}`]);
    return period && { usd, period };
  }

  private warnOfTeams(where: string): void {
    this.file.notices.add(
      where,
      'a customer with no record gets this budget once in each team. /customer/new gives it one for all teams',
    );
  }
}
