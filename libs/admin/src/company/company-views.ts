import { Injectable } from '@nestjs/common';
import {
  AccountDirectory,
  requireAllTeams,
  toNamedAccount,
  type NamedAccount,
  type NamedAccountRow,
} from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import type { NamedKind, OrganizationConfig } from '@sluice/config';
import { ORGANIZATION_ID, notFound, type Account } from '@sluice/core';
import { pageByName, type PageOf } from '../paging';
import type { PageQuery } from '../paging.dto';
import { PolicyViews, toDefaultViews } from '../policies/policy-views';
import type { PolicyView } from '../policies/policy.dto';
import type { OrganizationView, ProviderBudgetView, TagView } from './company.dto';

/** The view of each kind of account. */
export interface CompanyView {
  organization: OrganizationView;
  tag: TagView;
  provider: ProviderBudgetView;
}

const SHAPES: { [Kind in NamedKind]: (account: Account, view: PolicyView) => CompanyView[Kind] } = {
  organization: ({ policy }, view) => ({
    ...view,
    ...toDefaultViews('user', (policy as OrganizationConfig).userDefaults),
    member_max_keys: (policy as OrganizationConfig).memberKeys.max,
    member_max_key_days: (policy as OrganizationConfig).memberKeys.maxDays,
    ...toDefaultViews('customer', (policy as OrganizationConfig).customerDefaults),
  }),
  tag: ({ name }, view) => ({ name, ...view }),
  provider: ({ name, policy }, { source, version, budget, budgets, created_at }) => ({
    name,
    source,
    version,
    providers: [...(policy.providers ?? [])],
    budget,
    budgets,
    created_at,
  }),
};

/** Builds the views of the accounts that span all teams: the organization, tags and provider budgets. */
@Injectable()
export class CompanyViews {
  constructor(
    private readonly directory: AccountDirectory,
    private readonly policyViews: PolicyViews,
  ) {}

  async organization(principal: Principal): Promise<OrganizationView> {
    await this.prepare(principal);
    const { named } = this.directory;
    const found = named.find('organization', ORGANIZATION_ID);
    const view = await this.toView(
      'organization',
      found ?? { account: named.organization, settings: {}, row: undefined },
    );
    return found === undefined ? { ...view, source: 'api', version: 0 } : view;
  }

  async list<Kind extends NamedKind>(
    principal: Principal,
    kind: Kind,
    query: PageQuery,
  ): Promise<PageOf<CompanyView[Kind]>> {
    await this.prepare(principal);
    const { data, next_cursor } = pageByName(this.directory.named.list(kind), query, ({ account }) => account.name);
    return { data: await this.toViews(kind, data), next_cursor };
  }

  async one<Kind extends NamedKind>(principal: Principal, kind: Kind, name: string): Promise<CompanyView[Kind]> {
    await this.prepare(principal);
    const found = this.directory.named.find(kind, name);
    if (found === undefined) throw notFound(kind, name, ' Only those that have settings are listed.');
    return this.toView(kind, found);
  }

  ofRow<Kind extends NamedKind>(kind: Kind, row: NamedAccountRow): Promise<CompanyView[Kind]> {
    const settings = JSON.parse(row.settings) as object;
    return this.toView(kind, { account: toNamedAccount({ ...row, settings }), settings, row });
  }

  /** Checks that the principal may see every team's spend, and waits for changes that other replicas have just made. */
  private prepare(principal: Principal): Promise<void> {
    requireAllTeams(principal);
    return this.directory.sync();
  }

  private async toView<Kind extends NamedKind>(kind: Kind, named: NamedAccount): Promise<CompanyView[Kind]> {
    return (await this.toViews(kind, [named]))[0] as CompanyView[Kind];
  }

  private async toViews<Kind extends NamedKind>(
    kind: Kind,
    all: readonly NamedAccount[],
  ): Promise<CompanyView[Kind][]> {
    const policyView = await this.policyViews.prepare(all);
    return all.map((item) => SHAPES[kind](item.account, policyView(item)));
  }
}
