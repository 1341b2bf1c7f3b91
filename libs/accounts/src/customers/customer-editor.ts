import { Injectable } from '@nestjs/common';
import type { AccountFields } from '@sluice/config';
import { conflict, customerCode, invalidRequest, notFound } from '@sluice/core';
import type { AccountTransaction } from '../account-transaction';
import { applyPatch } from '../apply-patch';
import { checkBudgets } from '../check-names';
import { checkVersion, type Versioned } from '../check-version';
import { TeamLookup } from '../teams/team-lookup';
import { customerSettings, type CustomerRow, type CustomerSettings } from './customer-row';

export type CustomerInput = AccountFields & { readonly name?: string | null; readonly shared?: boolean | null };

/**
 * Creates, updates and deletes customers' records. Each method runs in the caller's transaction, and none checks roles.
 * `team` is a team's name, or `undefined` for the record that applies in every team.
 */
@Injectable()
export class CustomerEditor {
  constructor(private readonly teams: TeamLookup) {}

  /** Returns a record, or throws a 404. */
  async find(transaction: AccountTransaction, endUser: string, team: string | undefined): Promise<CustomerRow> {
    const row = await transaction.customers.find(customerCode(endUser), await this.teamId(transaction, team));
    if (row === undefined) throw customerNotFound(endUser, team);
    return row;
  }

  async create(
    transaction: AccountTransaction,
    endUser: string,
    team: string | undefined,
    input: CustomerInput,
  ): Promise<CustomerRow> {
    const key = { code: customerCode(endUser), team: await this.teamId(transaction, team) };
    if ((await transaction.customers.find(key.code, key.team)) !== undefined)
      throw conflict('customer_exists', `There is a customer "${endUser}" already.`);
    const blank = { end_user: endUser, settings: '{}', created_at: transaction.time, deleted_at: null, revision: 0 };
    return this.update(transaction, { ...key, ...blank }, input);
  }

  async update(
    transaction: AccountTransaction,
    before: CustomerRow,
    { if_version, ...input }: CustomerInput & Versioned,
  ): Promise<CustomerRow> {
    checkVersion('customer', before, if_version);
    const isNew = before.revision === 0;
    const { after, changes } = applyPatch<CustomerSettings>(customerSettings(before), input);
    checkBudgets(after);
    if (after.shared && before.team !== '')
      throw invalidRequest('invalid_value', 'Only a customer with no team can be shared by all teams.', 'shared');
    if (!isNew && Object.keys(changes).length === 0) return before;
    const action = isNew ? 'customer.create' : 'customer.update';
    return transaction.saveCustomer({ ...before, settings: JSON.stringify(after) }, { action, changes });
  }

  /** The customer keeps its spend, since requests can go on naming it, and has the defaults again. */
  delete(transaction: AccountTransaction, before: CustomerRow): Promise<CustomerRow> {
    const row = { ...before, deleted_at: transaction.time };
    return transaction.saveCustomer(row, transaction.deletion('customer'));
  }

  private async teamId(transaction: AccountTransaction, team: string | undefined): Promise<string> {
    return team === undefined ? '' : this.teams.requireId(transaction, team, 'team');
  }
}

export function customerNotFound(endUser: string, team: string | undefined): Error {
  return notFound('customer', endUser, team === undefined ? " For a team's customer, also give the team." : '');
}
