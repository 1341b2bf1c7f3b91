import {
  toOrganizationConfig,
  toPolicy,
  toProviderPolicy,
  type NamedAccountConfig,
  type NamedKind,
  type OrganizationConfig,
} from '@sluice/config';
import { ORGANIZATION_ID, accountOf, createAccount, type Account, type AccountBudget } from '@sluice/core';
import type { NamedAccountRow } from './named-account.repository';

export type Organization = Account & { readonly policy: OrganizationConfig };

export interface NamedAccount {
  readonly account: Account;
  readonly settings: object;
  /** Absent for an account that the config declares. */
  readonly row: NamedAccountRow | undefined;
}

/**
 * An immutable snapshot of the organization, the tags and the provider budgets. An account in the config hides a stored
 * one with the same name.
 */
export class NamedAccounts {
  readonly organization: Organization;
  readonly hasTags: boolean;
  /** The budgets that apply to each provider, by the provider's name. */
  readonly providerBudgets = new Map<string, AccountBudget[]>();
  private readonly all = new Map<string, NamedAccount>();

  constructor(declared: readonly NamedAccountConfig[], stored: Iterable<NamedAccountRow>) {
    for (const row of stored) this.add({ ...row, settings: JSON.parse(row.settings) as object }, row);
    for (const config of declared) this.add(config, undefined);
    this.organization = (this.find('organization', ORGANIZATION_ID)?.account ??
      toAccount({ kind: 'organization', name: ORGANIZATION_ID, settings: {} })) as Organization;
    this.hasTags = this.list('tag').length > 0;
    for (const { account } of this.list('provider'))
      for (const provider of account.policy.providers ?? [])
        this.providerBudgets.set(provider, [...(this.providerBudgets.get(provider) ?? []), ...account.budgets]);
  }

  find(kind: NamedKind, name: string): NamedAccount | undefined {
    return this.all.get(accountOf(kind, name));
  }

  list(kind: NamedKind): NamedAccount[] {
    return [...this.all.values()].filter(({ account }) => account.kind === kind);
  }

  private add(config: NamedAccountConfig, row: NamedAccountRow | undefined): void {
    const account = toAccount(config);
    this.all.set(account.account, { account, settings: config.settings, row });
  }
}

export function toAccount({ kind, name, settings }: NamedAccountConfig): Account {
  if (kind === 'organization') return createAccount(kind, name, kind, toOrganizationConfig(settings));
  return createAccount(kind, name, name, kind === 'tag' ? toPolicy(settings) : toProviderPolicy(name, settings));
}
