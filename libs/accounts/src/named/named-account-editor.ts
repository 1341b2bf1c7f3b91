import { Injectable } from '@nestjs/common';
import { Catalog } from '@sluice/catalog';
import { ConfigStore, type NamedKind, type ProviderBudgetSettings } from '@sluice/config';
import { conflict, notFound } from '@sluice/core';
import type { AccountTransaction } from '../account-transaction';
import { applyPatch } from '../apply-patch';
import { checkBudgets, checkProviders } from '../check-names';
import { checkVersion, type Versioned } from '../check-version';
import { declaredInConfig } from '../errors';
import type { NamedAccountRow } from './named-account.repository';

/** The number of stored tags and provider budgets is limited because every replica keeps all of them in memory. */
export const MAX_NAMED_ACCOUNTS = 10_000;

/**
 * Stores the settings of the organization, tags and provider budgets. Each method runs in the caller's transaction, and
 * none checks roles.
 */
@Injectable()
export class NamedAccountEditor {
  constructor(
    private readonly config: ConfigStore,
    private readonly catalog: Catalog,
  ) {}

  /** Updates an account, or creates it. With `mode`, it is an error if the account does or does not exist yet. */
  async save(
    transaction: AccountTransaction,
    kind: NamedKind,
    name: string,
    { if_version, ...input }: object & Versioned,
    mode?: 'create' | 'update',
  ): Promise<NamedAccountRow> {
    const before = await this.findEditable(transaction, kind, name);
    if (before !== undefined && mode === 'create')
      throw conflict(`${kind}_exists`, `The ${kind} "${name}" has settings already.`);
    if (before === undefined && mode === 'update') throw notFound(kind, name);
    checkVersion(kind === 'provider' ? 'provider budget' : kind, before, if_version);
    if (before === undefined && kind !== 'organization' && (await transaction.named.count()) >= MAX_NAMED_ACCOUNTS)
      throw conflict('too_many_accounts', `The limit is ${MAX_NAMED_ACCOUNTS} tags and provider budgets together.`);
    const { after, changes } = applyPatch<ProviderBudgetSettings>(
      JSON.parse(before?.settings ?? '{}') as object,
      input,
    );
    checkBudgets(after, kind === 'provider');
    if (kind === 'provider' && (before === undefined || 'providers' in changes))
      checkProviders(this.catalog.current, after.providers ?? [name]);
    if (before !== undefined && Object.keys(changes).length === 0) return before;
    const row = { kind, name, created_at: transaction.time, deleted_at: null, ...before };
    const action = `${kind}.${before === undefined && kind !== 'organization' ? 'create' : 'update'}`;
    return transaction.saveNamed({ ...row, settings: JSON.stringify(after) }, { action, changes });
  }

  async delete(transaction: AccountTransaction, kind: NamedKind, name: string): Promise<NamedAccountRow> {
    const before = await this.findEditable(transaction, kind, name);
    if (before === undefined) throw notFound(kind, name);
    return transaction.saveNamed({ ...before, deleted_at: transaction.time }, transaction.deletion(kind));
  }

  private findEditable(
    transaction: AccountTransaction,
    kind: NamedKind,
    name: string,
  ): Promise<NamedAccountRow | undefined> {
    if (this.config.current.access.named.some((declared) => declared.kind === kind && declared.name === name))
      throw declaredInConfig(kind, name);
    return transaction.named.find(kind, name);
  }
}
