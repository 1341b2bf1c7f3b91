import { Injectable } from '@nestjs/common';
import {
  AccountDirectory,
  AccountStore,
  TeamNames,
  customerAccounts,
  customerNotFound,
  customerSettings,
  resolveTeamId,
  type CustomerRow,
} from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { toPolicy } from '@sluice/config';
import { createAccount, customerCode, customerId, customerScope, periodAt, type Account } from '@sluice/core';
import { CustomerSpendRepository } from '@sluice/ledger';
import { Paging } from '../paging';
import { PolicyViews } from '../policies/policy-views';
import type { CustomerLookup, CustomerPage, CustomerQuery, CustomerView } from './customer.dto';

/** A stored record, or a blank one that stands for a customer who has only defaults. */
type ShownRow = Omit<CustomerRow, 'created_at'> & { readonly created_at: number | null };

/** Builds the admin API's views of customers. A requester that is confined to a team sees only that team's records. */
@Injectable()
export class CustomerViews {
  constructor(
    private readonly store: AccountStore,
    private readonly directory: AccountDirectory,
    private readonly teams: TeamNames,
    private readonly policyViews: PolicyViews,
    private readonly spend: CustomerSpendRepository,
  ) {}

  async list(principal: Principal, query: CustomerQuery): Promise<CustomerPage> {
    const paging = new Paging<[string, string]>(query, ['string', 'string']);
    const team = await resolveTeamId(principal, query.team, this.teams);
    const filter = { team, codePrefix: query.search && customerCode(query.search) };
    const rows = await this.store.customers.list(filter, paging.after, paging.fetch);
    const { data, next_cursor } = paging.cut(rows, (row) => [row.code, row.team]);
    return { data: await this.toViews(data), next_cursor };
  }

  async one(principal: Principal, id: string, query: CustomerLookup): Promise<CustomerView> {
    const [code, team] = [customerCode(id), (await resolveTeamId(principal, query.team, this.teams)) ?? ''];
    const row = await this.store.customers.find(code, team);
    if (row === undefined && !query.effective) throw customerNotFound(id, query.team);
    const shown = row ?? { code, team, end_user: id, settings: '{}', created_at: null, deleted_at: 0, revision: 0 };
    return (await this.toViews([shown], query.effective))[0] as CustomerView;
  }

  async ofRow(row: CustomerRow): Promise<CustomerView> {
    return (await this.toViews([row]))[0] as CustomerView;
  }

  private async toViews(rows: readonly ShownRow[], isEffective = false): Promise<CustomerView[]> {
    const records = await this.store.customers.findByCodes(rows.map(({ code }) => code));
    const items = rows.map((row) => {
      const settings = customerSettings(row);
      const account = this.accountOf(row, records);
      return { row, settings, account, own: isEffective ? undefined : toPolicy(settings) };
    });
    const policyView = await this.policyViews.prepare(items);
    const teamName = await this.teams.namesOf(rows.map(({ team }) => team));
    const views: CustomerView[] = [];
    for (const item of items) {
      const { name = null, shared = false } = item.settings;
      const view = { id: item.row.end_user, name, team: teamName(item.row.team), shared, ...policyView(item) };
      if (item.row.team === '' && !shared) await this.showHighestSpend(item.row.code, view);
      views.push(view);
    }
    return views;
  }

  /** Returns the account that a request of the record's team is charged to. */
  private accountOf({ code, team, end_user: endUser }: ShownRow, records: readonly CustomerRow[]): Account {
    const context = {
      endUser,
      code,
      scope: customerScope(team, undefined),
      teamId: team || undefined,
      teamDefaults: this.directory.teamWithId(team)?.policy.customerDefaults,
      organizationDefaults: this.directory.named.organization.policy.customerDefaults,
    };
    const [account] = customerAccounts(
      context,
      records.filter((record) => record.code === code),
    );
    return account ?? createAccount('customer', customerId(code, context.scope), endUser, toPolicy({}));
  }

  private async showHighestSpend(code: string, { budget, budgets }: CustomerView): Promise<void> {
    for (const view of budget === null ? budgets : [budget, ...budgets])
      view.spent_usd = (await this.spend.highest(code, view.model, periodAt(view.period, Date.now()).start)) / 1e9;
  }
}
