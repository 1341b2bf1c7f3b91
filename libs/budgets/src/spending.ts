import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { ConfigStore } from '@sluice/config';
import {
  PERIODS,
  batchPerTick,
  holdersOf,
  limitAt,
  periodAt,
  type AccountBudget,
  type BudgetBalance,
  type NanoUsd,
} from '@sluice/core';
import { Repricings, SpendRepository, type SpendQuery } from '@sluice/ledger';
import { Database, repeat } from '@sluice/storage';
import { Alerts, type WatchedBudget } from './alerts';
import { JobHolds } from './job-holds';

const REFRESH_MS = 2000;
/** A budget is refreshed this many times after its last use, by which time the ledger has that use. */
const REFRESHES = 3;
/** The most budgets in one database read that requests wait for. */
const BATCH = 100;

interface TrackedBudget extends WatchedBudget {
  of: AccountBudget;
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
  /** Clients can make up customers, so their budgets are kept where they cannot evict any other. */
  private readonly customerBudgets: LRUCache<string, TrackedBudget>;
  private readonly active = new Set<TrackedBudget>();
  private readonly timeoutMs: number;
  private readonly readBatched = batchPerTick<TrackedBudget>(BATCH, (budgets) => this.read(budgets));
  private reads = 0;
  /** Reads up to this sequence number may have missed a correction. */
  private staleReads = -1;
  private stop: (() => void) | undefined = undefined;

  constructor(
    private readonly database: Database,
    private readonly spend: SpendRepository,
    private readonly holds: JobHolds,
    private readonly alerts: Alerts,
    config: ConfigStore,
    repricings: Repricings,
  ) {
    repricings.completed.subscribe(() => this.invalidate());
    const { storeTimeout, keyCacheSize, customerCacheSize } = config.current.settings;
    this.timeoutMs = storeTimeout;
    this.budgets = new LRUCache({ maxSize: 2 * keyCacheSize, sizeCalculation: () => 1 });
    this.customerBudgets = new LRUCache({
      maxSize: customerCacheSize,
      sizeCalculation: () => 1,
      dispose: (tracked): void => void this.active.delete(tracked),
    });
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
  balance(of: AccountBudget, time: number): BudgetBalance | Promise<BudgetBalance> {
    const cache = this.cacheFor(of.id);
    let tracked = cache.get(of.id);
    if (tracked === undefined || time >= tracked.balance.end || !hasSameHolders(tracked.of, of))
      cache.set(of.id, (tracked = this.open(of, time)));
    // This request arrived just before the period ended, and is being admitted just after.
    if (time < tracked.balance.start) return this.open(of, time).loading ?? tracked.balance;
    tracked.of = of;
    const limit = limitAt(of.budget, time);
    if (limit !== tracked.balance.limit) tracked.balance = balanceOf({ ...tracked.balance, limit });
    // Other replicas may have spent since the last read, and Valkey may have let their count expire.
    const mayBeStale = tracked.refreshesLeft === 0 && this.database.kind === 'postgres';
    if (mayBeStale || tracked.lastRead <= this.staleReads) this.load(tracked, this.timeoutMs);
    this.use(tracked);
    return tracked.loading ?? tracked.balance;
  }

  /** Returns the balances of several budgets. The result is a promise only if one of them must be read. */
  balances(budgets: readonly AccountBudget[], time: number): BudgetBalance[] | Promise<BudgetBalance[]> {
    const balances = budgets.map((budget) => this.balance(budget, time));
    if (!balances.some((balance) => balance instanceof Promise)) return balances as BudgetBalance[];
    return Promise.all(balances.map((balance) => Promise.resolve(balance)));
  }

  /** Records that a budget refused a request, so that an alert is raised. */
  refused({ id }: AccountBudget): void {
    const tracked = this.cacheFor(id).get(id);
    if (tracked !== undefined) tracked.wasRefused = true;
  }

  /** Restarts the refreshes of a budget whose spend is about to reach the ledger, however old the request is. */
  touch({ id }: AccountBudget): void {
    const tracked = this.cacheFor(id).get(id);
    if (tracked !== undefined) this.use(tracked);
  }

  /** Reads the budgets of these holders now. Call it when a job's reservation is created or billed. */
  async reread(holders: readonly string[]): Promise<void> {
    const ids = holders.flatMap((holder) => PERIODS.map((period) => `${holder}:${period}`));
    const budgets = new Set(ids.flatMap((id) => this.cacheFor(id).get(id) ?? []));
    // A budget that several providers share is not kept under any of their names.
    for (const tracked of this.active) if (tracked.of.owner.kind === 'provider') budgets.add(tracked);
    for (const tracked of budgets) this.use(tracked);
    if (budgets.size > 0) await this.read([...budgets]);
  }

  /**
   * Makes every budget be read again before its next use. Call it after storing a correction. Other replicas see the
   * correction at their next refresh.
   */
  invalidate(): void {
    this.staleReads = this.reads;
  }

  /** Returns what each holder has spent since its `start`, with corrections. */
  async spent(queries: readonly SpendQuery[]): Promise<NanoUsd[]> {
    return (await this.spend.spentSince(queries)).map(({ cost, correction }) => cost + correction);
  }

  /** Returns what has been spent of each budget in its current period, with corrections. */
  async spentOf(budgets: readonly AccountBudget[], time: number): Promise<NanoUsd[]> {
    const sums = await this.sumsOf(budgets.map((of) => ({ of, balance: periodAt(of.budget.period, time) })));
    return sums.map(({ spent, correction }) => spent + correction);
  }

  private cacheFor(id: string): LRUCache<string, TrackedBudget> {
    return id.startsWith('customer:') ? this.customerBudgets : this.budgets;
  }

  private use(tracked: TrackedBudget): void {
    if (tracked.refreshesLeft === 0) this.active.add(tracked);
    tracked.refreshesLeft = REFRESHES;
  }

  private open(of: AccountBudget, time: number): TrackedBudget {
    const limit = limitAt(of.budget, time);
    const tracked: TrackedBudget = {
      of,
      balance: balanceOf({ ...periodAt(of.budget.period, time), limit, spent: 0, correction: 0, held: 0 }),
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
    const holds = await this.holds.costByHolder();
    const sums = await this.sumsOf(budgets);
    for (const [i, tracked] of budgets.entries()) {
      if (read < tracked.lastRead) continue;
      const { balance } = tracked;
      const { spent: found, correction } = sums[i] as Sums;
      const spent = Math.max(found, balance.spent);
      const held = holdersOf(tracked.of).reduce((sum, holder) => sum + (holds.get(holder) ?? 0), 0);
      tracked.lastRead = read;
      if (spent !== balance.spent || held !== balance.held || correction !== balance.correction)
        tracked.balance = balanceOf({ ...balance, spent, correction, held });
    }
  }

  private async sumsOf(budgets: readonly { of: AccountBudget; balance: { start: number } }[]): Promise<Sums[]> {
    const queries = budgets.map(({ of, balance: { start } }) => holdersOf(of).map((account) => ({ account, start })));
    const found = await this.spend.spentSince(queries.flat());
    let next = 0;
    return queries.map(({ length }) => {
      const parts = found.slice(next, (next += length));
      return {
        spent: parts.reduce((sum, { cost }) => sum + cost, 0),
        correction: parts.reduce((sum, { correction }) => sum + correction, 0),
      };
    });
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

type Sums = Pick<BudgetBalance, 'spent' | 'correction'>;

/** False if a provider budget has been given other providers, whose spend may be lower than the last that was read. */
function hasSameHolders({ owner: a }: AccountBudget, { owner: b }: AccountBudget): boolean {
  return a === b || a.policy.providers?.join() === b.policy.providers?.join();
}

/** Builds the object by hand, because a spread would create a new V8 shape and deoptimise the hot path. */
function balanceOf({ start, end, limit, spent, correction, held }: BudgetBalance): BudgetBalance {
  return { start, end, limit, spent, correction, held };
}
