import { Controller, Get, Query, UsePipes } from '@nestjs/common';
import { AccountDirectory, UserRepository, resolveTeamName } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { Ledger } from '@sluice/ledger';
import { Database } from '@sluice/storage';
import { CompanyViews } from '../company/company-views';
import { InputPipe } from '../input/input.pipe';
import { KeyViews } from '../keys/key-views';
import type { PageQuery } from '../paging.dto';
import type { BudgetView, PolicyView } from '../policies/policy.dto';
import { TeamViews } from '../teams/team-views';
import { MemberViews } from '../users/member-views';
import { UserViews } from '../users/user-views';
import type { UserView } from '../users/user.dto';
import { mostSpentUsers } from './budget-share.repository';
import { BudgetQuery, type BudgetList, type HeldBudget } from './budget.dto';

@Controller('admin/v1/budgets')
@UsePipes(InputPipe)
export class BudgetsController {
  constructor(
    private readonly keys: KeyViews,
    private readonly teams: TeamViews,
    private readonly users: UserViews,
    private readonly members: MemberViews,
    private readonly company: CompanyViews,
    private readonly directory: AccountDirectory,
    private readonly database: Database,
    private readonly ledger: Ledger,
  ) {}

  /** List the budgets of keys, users, teams, tags, providers and the organization, most used first. A member gets their own */
  @Get()
  @Access('member')
  async list(@CurrentPrincipal() principal: Principal, @Query() query: BudgetQuery): Promise<BudgetList> {
    const team = resolveTeamName(principal, query.team);
    const found: HeldBudget[] = [];
    const add = (owner: Omit<HeldBudget, keyof BudgetView | 'used'>, { budget, budgets }: Budgeted): void => {
      for (const one of budget === null ? budgets : [budget, ...budgets]) found.push({ ...owner, ...used(one) });
    };
    const { confinedToUser } = principal;
    if (confinedToUser === undefined) {
      for await (const view of each((page) => this.teams.list(principal, page)))
        if (view.name === (team ?? view.name))
          add({ kind: 'team', id: view.name, name: view.name, team: view.name }, view);
    } else {
      for (const view of await this.members.ofUser(confinedToUser))
        if (view.team === (team ?? view.team))
          add({ kind: 'member', id: view.user, name: view.email ?? view.name ?? view.user, team: view.team }, view);
    }
    const { limit = 100 } = query;
    // The fullest budgets belong to the accounts whose fullest budget ranks highest, so no others need be read.
    const ranking = { sort: 'budget_used', order: 'desc', min_budget_used: 0, limit } as const;
    const [keys, users] = await Promise.all([
      this.keys.list(principal, { ...ranking, team, expires_after: new Date().toISOString() }),
      team === undefined ? this.mostSpentUsers(principal, limit) : [],
    ]);
    for (const key of keys.data) add({ kind: 'key', id: key.id, name: key.name, team: key.team }, key);
    for (const user of users)
      add({ kind: 'user', id: user.id, name: user.email ?? user.name ?? user.id, team: null }, user);
    if (team === undefined && confinedToUser === undefined) {
      for (const kind of ['tag', 'provider'] as const)
        for await (const view of each((page) => this.company.list(principal, kind, page)))
          add({ kind, id: view.name, name: view.name, team: null }, view);
      const kind = 'organization';
      add({ kind, id: kind, name: kind, team: null }, await this.company.organization(principal));
    }
    return { data: found.sort((a, b) => b.used - a.used).slice(0, limit) };
  }

  private async mostSpentUsers(principal: Principal, limit: number): Promise<UserView[]> {
    if (principal.confinedToUser !== undefined) return (await this.users.list(principal, {})).data;
    await this.ledger.tryCatchUp();
    const fallback = this.directory.named.organization.policy.userDefaults?.budget;
    const rows = await this.database.report(async (session) =>
      new UserRepository(session).findByIds(await mostSpentUsers(session, fallback, limit)),
    );
    return this.users.toViews(principal, rows);
  }
}

type Budgeted = Pick<PolicyView, 'budget' | 'budgets'>;

function used(budget: BudgetView): BudgetView & { used: number } {
  const limit = budget.usd + (budget.increase?.usd ?? 0);
  return { ...budget, used: limit === 0 ? 1 : budget.spent_usd / limit };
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
