import { Controller, Get } from '@nestjs/common';
import { AccountDirectory, requireAllTeams } from '@sluice/accounts';
import { Access } from '@sluice/auth';
import { Spending } from '@sluice/budgets';
import { isoTime, limitAt, periodAt } from '@sluice/core';
import { spellPeriod } from '../../accounts/durations';
import { Fields } from '../../accounts/fields';
import { CurrentActor, RequestFields, type Actor } from '../request-input';
import { Views } from '../views';

@Controller('provider')
export class ProviderBudgetsController {
  constructor(
    private readonly directory: AccountDirectory,
    private readonly spending: Spending,
    private readonly views: Views,
  ) {}

  /** Shows each provider budget's first budget for all models. */
  @Get('budgets')
  @Access('viewer')
  async list(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object> {
    requireAllTeams(principal);
    query.refuseUnread();
    const budgets = this.directory.named
      .list('provider')
      .flatMap(({ account }) => account.budgets.find(({ budget }) => budget.model === undefined) ?? []);
    await this.views.catchUp();
    const now = Date.now();
    const spent = await this.spending.spentOf(budgets, now);
    const views = budgets.map(({ owner, budget }, i): [string, object] => [
      owner.name,
      {
        budget_limit: limitAt(budget, now) / 1e9,
        time_period: spellPeriod(budget.period),
        spend: (spent[i] ?? 0) / 1e9,
        budget_reset_at: isoTime(periodAt(budget.period, now).end),
      },
    ]);
    return { providers: Object.fromEntries(views) };
  }
}
