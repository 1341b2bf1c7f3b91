import { Injectable } from '@nestjs/common';
import { AccountDirectory, customerAccounts, type CustomerContext, type Team } from '@sluice/accounts';
import { DailyLimits } from '@sluice/budgets';
import { SHARED_SCOPE, customerCode, customerId, customerScope, type Account } from '@sluice/core';
import type { Call } from '../call/call';
import { checkRawAllowed } from './permission';

/** Finds the accounts that a request names, its customer and its tags, which are known only once its body is read. */
@Injectable()
export class RequestAccounts {
  constructor(
    private readonly directory: AccountDirectory,
    private readonly dailyLimits: DailyLimits,
  ) {}

  /** Adds the accounts to the call, or fails if one is blocked. Returns a promise only if it must wait for a store. */
  add(call: Call): Promise<void> | void {
    const { endUser, tags } = call.record;
    // An internal call has the accounts of the call that it serves.
    if ((endUser === undefined && tags === undefined) || call.parent !== undefined) return;
    const context = endUser === undefined ? undefined : this.customerContext(call, endUser);
    if (context === undefined) return this.addAll(call, []);
    const rows = this.directory.customers.find(context.code);
    if (rows instanceof Promise) return call.race(rows).then((found) => this.addCustomer(call, context, found));
    return this.addCustomer(call, context, rows);
  }

  /**
   * True if a form must arrive whole before its call is admitted: a later field may name a customer, or the budget of a
   * tag or a provider may need the form's size.
   */
  needsWholeForm(call: Call, isSizeKnown: boolean): boolean {
    const { hasTags, providerBudgets } = this.directory.named;
    return this.customerContext(call, '') !== undefined || (!isSizeKnown && (hasTags || providerBudgets.size > 0));
  }

  /** Returns `undefined` if no policy can apply to any customer of this principal. */
  private customerContext({ principal }: Call, endUser: string): CustomerContext | undefined {
    const { teamId, userId, accounts } = principal;
    const teamDefaults = (accounts.find(({ kind }) => kind === 'team') as Team | undefined)?.policy.customerDefaults;
    const organizationDefaults = this.directory.named.organization.policy.customerDefaults;
    if ((teamDefaults ?? organizationDefaults) === undefined && this.directory.customers.isEmpty) return undefined;
    const scope = customerScope(teamId, userId);
    return { endUser, code: customerCode(endUser), scope, teamId, teamDefaults, organizationDefaults };
  }

  private addCustomer(call: Call, ...given: Parameters<typeof customerAccounts>): Promise<void> | void {
    const accounts = customerAccounts(...given);
    const sharedId = customerId(given[0].code, SHARED_SCOPE);
    call.reservation.sharedCustomer = accounts.find(({ id }) => id === sharedId)?.account;
    return this.addAll(call, accounts);
  }

  private addAll(call: Call, customers: readonly Account[]): Promise<void> | void {
    const { named } = this.directory;
    const tags = named.hasTags ? call.record.tags?.flatMap((tag) => named.find('tag', tag)?.account ?? []) : undefined;
    const accounts = tags === undefined ? customers : customers.concat(tags);
    if (accounts.length === 0) return;
    call.addAccounts(accounts);
    if (call.record.endpoint === 'raw') checkRawAllowed(accounts);
    const restored = this.dailyLimits.restore(accounts, call.principal.hashSlot);
    if (restored !== undefined) return call.race(restored).then(() => undefined);
  }
}
