import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { AccountStore, TeamLookup, customerSettings, newFields, type AccountTransaction } from '@sluice/accounts';
import { Spending } from '@sluice/budgets';
import { ConfigStore } from '@sluice/config';
import {
  DAY_MS,
  SHARED_SCOPE,
  accountOf,
  accountsOf,
  conflict,
  customerCode,
  customerId,
  invalidRequest,
  newRequestId,
  parseMoment,
  toNanoUsd,
  type Payer,
} from '@sluice/core';
import { AdjustmentsRepository, type AdjustmentRow } from '@sluice/ledger';
import type { NewAdjustment } from './adjustment.dto';

/** With no idempotency key, an identical request within this time is taken for a repeat. */
const REPEAT_MS = DAY_MS;

/** Credits and charges accounts. An adjustment reaches the accounts that a request of the same payer would. */
@Injectable()
export class Adjustments {
  constructor(
    private readonly store: AccountStore,
    private readonly teams: TeamLookup,
    private readonly config: ConfigStore,
    private readonly repository: AdjustmentsRepository,
    private readonly spending: Spending,
  ) {}

  async create(actor: string, given: NewAdjustment): Promise<{ row: AdjustmentRow; repeated: boolean }> {
    // The transaction excludes every other change, so two copies of one request cannot both miss each other.
    const made = await this.store.transaction(actor, (change) => this.createOnce(change, actor, given));
    this.spending.invalidate();
    return made;
  }

  private async createOnce(
    change: AccountTransaction,
    actor: string,
    given: NewAdjustment,
  ): Promise<{ row: AdjustmentRow; repeated: boolean }> {
    const { key_id, team, user, customer, usd, reason } = given;
    const key = given.idempotency_key ?? undefined;
    const [amount, time] = [toNanoUsd(usd), given.time ? parseMoment(given.time) : undefined];
    if (time !== undefined && time > change.time)
      throw invalidRequest('invalid_value', '"time" must not be in the future.', 'time');
    const fingerprint = hash(
      'sha256',
      JSON.stringify([key_id, team, user, customer, amount, reason, time]),
      'base64url',
    );
    const earlier = await this.repository.findEarlier(change.session, key, fingerprint, change.time - REPEAT_MS);
    if (earlier?.fingerprint === fingerprint) return { row: earlier, repeated: true };
    if (earlier !== undefined)
      throw conflict(
        'idempotency_key_reused',
        `This idempotency key belongs to a different adjustment, ${earlier.id}.`,
      );

    const shared = customer ? await sharedAccountOf(change, customer) : undefined;
    const payer = await this.payerOf(change, given, shared !== undefined);
    const row: AdjustmentRow = {
      id: newRequestId(change.time),
      time: time ?? change.time,
      created_at: change.time,
      actor,
      key_id: payer.key_id,
      team: payer.team ?? '',
      user_id: payer.user_id ?? '',
      end_user: customer ?? '',
      amount,
      reason,
      fingerprint,
      idempotency_key: key ?? null,
    };
    const hasPayer = Boolean(key_id ?? team ?? user);
    const holders = accountsOf(payer, hasPayer ? customer : undefined).filter(
      (holder) => holder !== accountOf('key', ''),
    );
    const changes = newFields({ id: row.id, key_id, team, user, customer, usd, reason, time: given.time });
    await change.audit(key_id ?? team ?? user ?? row.end_user, payer.team, { action: 'adjustment.create', changes });
    await this.repository.insert(change.session, row, shared === undefined ? holders : [...holders, shared]);
    return { row, repeated: false };
  }

  /** A revoked key and a deleted user can be adjusted, since reports still have their spend. */
  private async payerOf(
    change: AccountTransaction,
    { key_id, team, user }: NewAdjustment,
    isShared: boolean,
  ): Promise<Payer> {
    const named = [key_id, team, user].filter(Boolean).length;
    if (named > 1 || (named === 0 && !isShared)) {
      const message =
        'An adjustment needs exactly one of "key_id", "team" and "user". Only a shared customer needs none.';
      throw invalidRequest(named === 0 ? 'missing_field' : 'invalid_value', message, 'key_id');
    }
    if (key_id) return this.payerOfKey(change, key_id);
    if (user && (await change.users.findByIds([user])).length === 0)
      throw invalidRequest('user_not_found', `There is no user with the id "${user}".`, 'user');
    return { key_id: '', team: team ? await this.teams.requireId(change, team, 'team') : null, user_id: user ?? null };
  }

  private async payerOfKey(change: AccountTransaction, key_id: string): Promise<Payer> {
    const declared = this.config.current.access.keys.find(({ name }) => name === key_id);
    if (declared !== undefined || key_id === 'master') {
      const team =
        declared?.team === undefined ? null : await this.teams.requireId(change, declared.team.name, 'key_id');
      return { key_id, team, user_id: null };
    }
    const [stored] = await change.keys.findByIds([key_id]);
    if (stored === undefined)
      throw invalidRequest('key_not_found', `There is no key with the id "${key_id}".`, 'key_id');
    return { key_id, team: stored.team, user_id: stored.user_id };
  }
}

async function sharedAccountOf(change: AccountTransaction, customer: string): Promise<string | undefined> {
  const code = customerCode(customer);
  const row = await change.customers.find(code, '');
  return row && customerSettings(row).shared ? accountOf('customer', customerId(code, SHARED_SCOPE)) : undefined;
}
