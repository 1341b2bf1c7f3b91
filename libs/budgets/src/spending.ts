import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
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
import { SpendRepository, type SpendQuery } from '@sluice/ledger';
import { Database, repeat } from '@sluice/storage';
import { Alerts, type WatchedBudget } from './alerts';
import { JobHolds } from './job-holds';

const REFRESH_MS = 2000;
/** A budget is refreshed this many times after its last use, by which time the ledger has that use. */
const REFRESHES = 3;
/** The most budgets in one database read that requests wait for. */
const BATCH = 100;

interface TrackedBudget extends WatchedBudget {
  owner: BudgetedAccount;
  balance: BudgetBalance;
  wasRefused: boolean;
  refreshesLeft: number;
  /** The sequence number of the latest read that was applied, since an earlier read can finish after it. */
  lastRead: number;
  /** The read that requests are waiting for, if any. */
  loading: Promise<BudgetBalance> | undefined;
}

/** Tracks the ledger's balance of each budget in use. Budget counters start from it, and never fall below it. */
@Injectable()
export class Spending implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly budgets: LRUCache<string, TrackedBudget>;
  private readonly active = new Set<TrackedBudget>();
  private readonly timeoutMs: number;
  private readonly readBatched = batchPerTick<TrackedBudget>(BATCH, (budgets) => this.read(budgets));
  private reads = 0;
  private stop: (() => void) | undefined = undefined;

  constructor(
    private readonly database: Database,
    private readonly spend: SpendRepository,
    private readonly holds: JobHolds,
    private readonly alerts: Alerts,
    config: ConfigStore,
  ) {
    this.timeoutMs = config.current.settings.storeTimeout;
    this.budgets = new LRUCache({ maxSize: 2 * config.current.settings.keyCacheSize, sizeCalculation: () => 1 });
  }

  onApplicationBootstrap(): void {
    this.stop = repeat(REFRESH_MS, () => this.refresh());
  }

  onModuleDestroy(): void {
    this.stop?.();
  }

  /**
   * Returns a budget's balance. The result is a promise only for a budget that has not been in use, and never rejects:
   * without the database, the last known balance is used.
   */
  balance(owner: BudgetedAccount, time: number): BudgetBalance | Promise<BudgetBalance> {
    let tracked = this.budgets.get(owner.account);
    if (tracked?.owner.policy.budget.period !== owner.policy.budget.period || time >= tracked.balance.end)
      this.budgets.set(owner.account, (tracked = this.open(owner, time)));
    // This request arrived just before the period ended, and is being admitted just after.
    if (time < tracked.balance.start) return this.open(owner, time).loading ?? tracked.balance;
    tracked.owner = owner;
    // Other replicas may have spent since the last read, and Valkey may have let their count expire.
    if (tracked.refreshesLeft === 0 && this.database.kind === 'postgres') this.load(tracked, this.timeoutMs);
    this.use(tracked);
    return tracked.loading ?? tracked.balance;
  }

  /** Records that the account's budget refused a request, so that an alert is raised. */
  refused(owner: Account): void {
    const tracked = this.budgets.get(owner.account);
    if (tracked !== undefined) tracked.wasRefused = true;
  }

  /** Restarts the refreshes of an account whose spend is about to reach the ledger, however old the request is. */
  touch(owner: Account): void {
    const tracked = this.budgets.get(owner.account);
    if (tracked !== undefined) this.use(tracked);
  }

  /** Reads the budgets of these accounts now. Call it when a job's reservation is created or billed. */
  async reread(names: readonly string[]): Promise<void> {
    const budgets = names.flatMap((name) => this.budgets.get(name) ?? []);
    for (const tracked of budgets) this.use(tracked);
    if (budgets.length > 0) await this.read(budgets);
  }

  spent(queries: readonly SpendQuery[]): Promise<NanoUsd[]> {
    return this.spend.spentSince(queries);
  }

  private use(tracked: TrackedBudget): void {
    if (tracked.refreshesLeft === 0) this.active.add(tracked);
    tracked.refreshesLeft = REFRESHES;
  }

  private open(owner: BudgetedAccount, time: number): TrackedBudget {
    const balance = balanceOf(periodAt(owner.policy.budget.period, time), 0, 0);
    const tracked: TrackedBudget = {
      owner,
      balance,
      wasRefused: false,
      refreshesLeft: 0,
      lastRead: 0,
      loading: undefined,
      raised: undefined,
    };
    this.load(tracked, undefined);
    return tracked;
  }

  private load(tracked: TrackedBudget, timeoutMs: number | undefined): void {
    if (!this.database.isUp || tracked.loading !== undefined) return;
    const read = this.readBatched(tracked).catch(() => undefined);
    const waited = timeoutMs === undefined ? read : Promise.race([read, sleep(timeoutMs)]);
    tracked.loading = waited.then(() => ((tracked.loading = undefined), tracked.balance));
  }

  private async read(budgets: readonly TrackedBudget[]): Promise<void> {
    // Holds are read before spend, so that a job that is billed in between is counted twice rather than missed.
    const read = ++this.reads;
    const holds = await this.holds.costByAccount();
    const amounts = await this.spent(
      budgets.map(({ owner, balance }) => ({ account: owner.account, start: balance.start })),
    );
    for (const [i, tracked] of budgets.entries()) {
      const { balance } = tracked;
      const spent = Math.max(amounts[i] as number, balance.spent);
      const held = read > tracked.lastRead ? (holds.get(tracked.owner.account) ?? 0) : balance.held;
      tracked.lastRead = Math.max(read, tracked.lastRead);
      if (spent !== balance.spent || held !== balance.held) tracked.balance = balanceOf(balance, spent, held);
    }
  }

  private async refresh(): Promise<void> {
    if (this.active.size === 0 || !this.database.isUp) return;
    const budgets = [...this.active];
    await this.read(budgets);
    for (const tracked of budgets) {
      if (this.alerts.mayBeDue(tracked)) await this.alerts.check(tracked);
      if (--tracked.refreshesLeft === 0) this.active.delete(tracked);
    }
  }
}

/** Builds the object by hand, because a spread would create a new V8 shape and deoptimise the hot path. */
function balanceOf({ start, end }: Pick<BudgetBalance, 'start' | 'end'>, spent: NanoUsd, held: NanoUsd): BudgetBalance {
  return { start, end, spent, held };
}
