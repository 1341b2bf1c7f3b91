import { Controller, Get, Query, UsePipes } from '@nestjs/common';
import { resolveTeamName } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { InputPipe } from '../input/input.pipe';
import { KeyReader } from '../keys/key-views';
import type { PageQuery } from '../paging.dto';
import type { BudgetView } from '../policies/policy.dto';
import { Teams } from '../teams/team-views';
import { BudgetQuery, type BudgetList, type HeldBudget } from './budget.dto';

@Controller('admin/v1/budgets')
@UsePipes(InputPipe)
export class BudgetsController {
  constructor(
    private readonly keys: KeyReader,
    private readonly teams: Teams,
  ) {}

  /** List the budgets of teams and keys, most used first */
  @Get()
  @Access('viewer')
  async list(@CurrentPrincipal() principal: Principal, @Query() query: BudgetQuery): Promise<BudgetList> {
    const team = resolveTeamName(principal, query.team);
    const found: HeldBudget[] = [];
    for await (const { name, budget } of each((page) => this.teams.list(principal, page)))
      if (budget && name === (team ?? name)) found.push({ kind: 'team', id: name, name, team: name, ...used(budget) });
    for await (const key of each((page) => this.keys.list(principal, { ...page, team })))
      if (key.budget && key.status !== 'expired')
        found.push({ kind: 'key', id: key.id, name: key.name, team: key.team, ...used(key.budget) });
    return { data: found.sort((a, b) => b.used - a.used).slice(0, query.limit) };
  }
}

function used(budget: BudgetView): BudgetView & { used: number } {
  return { ...budget, used: budget.usd === 0 ? 1 : budget.spent_usd / budget.usd };
}

async function* each<T>(
  read: (page: PageQuery) => Promise<{ data: T[]; next_cursor: string | null }>,
): AsyncGenerator<T> {
  let cursor: string | undefined;
  do {
    const page = await read({ cursor, limit: 1000 });
    yield* page.data;
    cursor = page.next_cursor ?? undefined;
  } while (cursor !== undefined);
}
