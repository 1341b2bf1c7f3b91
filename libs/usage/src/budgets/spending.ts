import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { ConfigStore } from '@sluice/config';
import {
  batchPerTick,
  periodAt,
  type Account,
  type BudgetBalance,
  type BudgetedAccount,
  type NanoUsd,
} from '@sluice/core';
import { Database, repeat } from '@sluice/storage';
import { Alerts, type Watched } from './alerts';
import { heldByAccount, spentSince, type SpendQuestion } from './spend-query';

const REFRESH_MS = 2000;
/** An account is refreshed this often after its last use, by when the ledger has that use. */
const REFRESHES = 3;
/** Budgets that requests wait for in one reading. */
const BATCH = 100;

interface Tracked extends Watched {
  holder: BudgetedAccount;
  standing: BudgetBalance;
  wasRefused: boolean;
  refreshesLeft: number;
  /** The number of the latest reading that it has had, since an earlier one can end after it. */
  reading: number;
  /** A reading that requests wait for. */
  loading: Promise<BudgetBalance> | undefined;
}

/** What the ledger says that each budget in use has spent. Counters start from that, and never fall below it. */
@Injectable()
export class Spending implements OnModuleInit, OnModuleDestroy {
  private readonly accounts: LRUCache<string, Tracked>;
  private readonly active = new Set<Tracked>();
  private readonly patienceMs: number;
  private readonly readWithOthers = batchPerTick<Tracked>(BATCH, (accounts) => this.read(accounts));
  private readings = 0;
  private stop: (() => void) | undefined = undefined;

  constructor(
    private readonly database: Database,
    private readonly alerts: Alerts,
    config: ConfigStore,
  ) {
    this.patienceMs = config.current.settings.storeTimeout;
    this.accounts = new LRUCache({ maxSize: 2 * config.current.settings.keyCacheSize, sizeCalculation: () => 1 });
  }

  onModuleInit(): void {
    this.stop = repeat(REFRESH_MS, () => this.refresh());
  }

  onModuleDestroy(): void {
    this.stop?.();
  }

  /** Waits only for a budget that has not been in use, and never rejects: without the database it goes on from what it has. */
  standing(holder: BudgetedAccount, time: number): BudgetBalance | Promise<BudgetBalance> {
    let account = this.accounts.get(holder.account);
    if (account?.holder.policy.budget.period !== holder.policy.budget.period || time >= account.standing.end)
      this.accounts.set(holder.account, (account = this.open(holder, time)));
    // A request that arrived just before the period ended, and is admitted just after.
    if (time < account.standing.start) return this.open(holder, time).loading ?? account.standing;
    account.holder = holder;
    // Other replicas may have spent since it was last read, and Valkey may have let their count expire.
    if (account.refreshesLeft === 0 && this.database.kind === 'postgres') this.load(account, this.patienceMs);
    this.use(account);
    return account.loading ?? account.standing;
  }

  /** A request was refused for want of budget. */
  refused(holder: Account): void {
    const account = this.accounts.get(holder.account);
    if (account !== undefined) account.wasRefused = true;
  }

  /** Its spend is about to reach the ledger, however long ago it was admitted. */
  touch(holder: Account): void {
    const account = this.accounts.get(holder.account);
    if (account !== undefined) this.use(account);
  }

  /** Reads these accounts now, since work has just been set aside for or billed, or is about to be. */
  async reread(names: readonly string[]): Promise<void> {
    const accounts = names.flatMap((name) => this.accounts.get(name) ?? []);
    for (const account of accounts) this.use(account);
    if (accounts.length > 0) await this.read(accounts);
  }

  spent(questions: readonly SpendQuestion[]): Promise<NanoUsd[]> {
    return spentSince(this.database, questions);
  }

  private use(account: Tracked): void {
    if (account.refreshesLeft === 0) this.active.add(account);
    account.refreshesLeft = REFRESHES;
  }

  private open(holder: BudgetedAccount, time: number): Tracked {
    const standing = standingOf(periodAt(holder.policy.budget.period, time), 0, 0);
    const account: Tracked = {
      holder,
      standing,
      wasRefused: false,
      refreshesLeft: 0,
      reading: 0,
      loading: undefined,
      raised: undefined,
    };
    this.load(account, undefined);
    return account;
  }

  private load(account: Tracked, patienceMs: number | undefined): void {
    if (!this.database.isUp || account.loading !== undefined) return;
    const read = this.readWithOthers(account).catch(() => undefined);
    const waited = patienceMs === undefined ? read : Promise.race([read, sleep(patienceMs)]);
    account.loading = waited.then(() => ((account.loading = undefined), account.standing));
  }

  private async read(accounts: readonly Tracked[]): Promise<void> {
    // In this order, so that work which is billed between the two is counted twice and not missed.
    const reading = ++this.readings;
    const holds = await heldByAccount(this.database);
    const amounts = await this.spent(
      accounts.map(({ holder, standing }) => ({ account: holder.account, start: standing.start })),
    );
    for (const [i, account] of accounts.entries()) {
      const { standing } = account;
      const spent = Math.max(amounts[i] as number, standing.spent);
      const held = reading > account.reading ? (holds.get(account.holder.account) ?? 0) : standing.held;
      account.reading = Math.max(reading, account.reading);
      if (spent !== standing.spent || held !== standing.held) account.standing = standingOf(standing, spent, held);
    }
  }

  private async refresh(): Promise<void> {
    if (this.active.size === 0 || !this.database.isUp) return;
    const accounts = [...this.active];
    await this.read(accounts);
    for (const account of accounts) {
      if (this.alerts.mayBeDue(account)) await this.alerts.check(account);
      if (--account.refreshesLeft === 0) this.active.delete(account);
    }
  }
}

/** A spread would give each a shape of its own, and have the hot path compiled again. */
function standingOf(
  { start, end }: Pick<BudgetBalance, 'start' | 'end'>,
  spent: NanoUsd,
  held: NanoUsd,
): BudgetBalance {
  return { start, end, spent, held };
}
