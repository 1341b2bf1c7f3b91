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
import { Database, Valkey, repeat } from '@sluice/storage';
import { Alerts } from './alerts';
import { JobHolds } from './job-holds';
import { REFRESHES, RefreshPolicy } from './refresh-policy';
import { SpendChanges } from './spend-changes';
import { TrackedBudget } from './tracked-budget';

const REFRESH_MS = 2000;
/** The most budgets in one database read that requests wait for. */
const BATCH = 100;

interface Reading {
  readonly tracked: TrackedBudget;
  readonly of: AccountBudget;
}

/** Tracks the ledger's balance of each budget in use. Budget counters start from it, and never fall below it. */
@Injectable()
export class Spending implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly budgets: LRUCache<string, TrackedBudget>;
  /** Clients can make up customers, so their budgets are kept where they cannot evict any other. */
  private readonly customerBudgets: LRUCache<string, TrackedBudget>;
  private readonly active = new Set<TrackedBudget>();
  private readonly timeoutMs: number;
  private readonly readBatched = batchPerTick<Reading>(BATCH, (readings) => this.read(readings));
  private reads = 0;
  /** Reads up to this sequence number may have missed a correction. */
  private staleReads = -1;
  private readonly policy = new RefreshPolicy(() => this.database.kind === 'sqlite' || this.valkey.isUp);
  private stop: (() => void) | undefined = undefined;

  constructor(
    private readonly database: Database,
    private readonly valkey: Valkey,
    private readonly spend: SpendRepository,
    private readonly holds: JobHolds,
    private readonly changes: SpendChanges,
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
    this.valkey.recovered.subscribe(() => {
      if (this.reads > 0) this.policy.distrustCounters();
    });
  }

  onModuleDestroy(): void {
    this.stop?.();
  }

  /**
   * Returns the balances of budgets that a tenant with this `hashSlot` uses. The result is a promise only if a budget
   * must be read, and never rejects: without the database, the last known balance is used.
   */
  balances(
    budgets: readonly AccountBudget[],
    time: number,
    hashSlot: string,
  ): BudgetBalance[] | Promise<BudgetBalance[]> {
    const balances = budgets.map((budget) => this.balance(budget, time, hashSlot));
    if (!balances.some((balance) => balance instanceof Promise)) return balances as BudgetBalance[];
    return Promise.all(balances.map((balance) => Promise.resolve(balance)));
  }

  /** Returns a budget's spend with corrections, if it has been read. `counted` is the spend that its counter showed. */
  lastKnownSpend(of: AccountBudget, counted: NanoUsd): NanoUsd | undefined {
    const tracked = this.cacheFor(of).peek(of.id);
    if (tracked === undefined || tracked.loading !== undefined) return undefined;
    return Math.max(tracked.balance.spent, counted) + tracked.balance.correction;
  }

  /** Records that a budget refused a request, so that an alert is raised. */
  refused(of: AccountBudget): void {
    const tracked = this.cacheFor(of).get(of.id);
    if (tracked === undefined) return;
    tracked.wasRefused = true;
    this.use(tracked, of);
  }

  /**
   * Restarts the refreshes of a budget whose spend is about to reach the ledger, however old the request is. `counted`
   * is the least that its counter now shows as spent.
   */
  touch(of: AccountBudget, counted: NanoUsd): void {
    const tracked = this.cacheFor(of).get(of.id);
    if (tracked === undefined) return;
    if (counted > tracked.counted) tracked.counted = counted;
    this.use(tracked, of);
  }

  /** Reads the budgets of these holders now, or before their next use. Call it when a job is created or billed. */
  async reread(holders: readonly string[]): Promise<void> {
    const budgets = new Set(this.trackedOf(holders));
    // A budget that several providers share is not kept under any of their names.
    for (const tracked of this.active) if (tracked.providers !== undefined) budgets.add(tracked);
    const readings: Reading[] = [];
    for (const tracked of budgets) {
      if (tracked.of === undefined) tracked.lastRead = -1;
      else readings.push({ tracked, of: tracked.of });
    }
    for (const { tracked, of } of readings) this.activate(tracked, of);
    if (readings.length > 0) await this.read(readings);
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
    const sums = await this.sumsOf(budgets.map((of) => ({ of, start: periodAt(of.budget.period, time).start })));
    return sums.map(({ spent, correction }) => spent + correction);
  }

  private balance(of: AccountBudget, time: number, hashSlot: string): BudgetBalance | Promise<BudgetBalance> {
    const cache = this.cacheFor(of);
    let tracked = cache.get(of.id);
    // A provider budget that has been given other providers may have spent less than was last read.
    if (tracked === undefined || time >= tracked.balance.end || tracked.providers !== of.owner.policy.providers?.join())
      cache.set(of.id, (tracked = this.open(of, time)));
    // This request arrived just before the period ended, and is being admitted just after.
    if (time < tracked.balance.start) return this.open(of, time).loading ?? tracked.balance;
    const limit = limitAt(of.budget, time);
    if (limit !== tracked.balance.limit) tracked.update({ limit });
    // Other replicas may have spent since the last read, and Valkey may have let their count expire.
    const isIdle = tracked.refreshesLeft === 0 && this.database.kind === 'postgres';
    const isOld = this.policy.isOverdue(tracked);
    // A key that has moved to another team has a new counter in Valkey.
    const hasMoved = of.owner.kind === 'key' && hashSlot !== (tracked.hashSlot ??= hashSlot);
    if (hasMoved) tracked.hashSlot = hashSlot;
    if (tracked.lastRead <= this.staleReads || (isIdle && (isOld || hasMoved || this.policy.isWatched(tracked, of))))
      this.load(tracked, of, this.timeoutMs);
    this.use(tracked, of);
    return tracked.loading ?? tracked.balance;
  }

  private cacheFor({ owner }: AccountBudget): LRUCache<string, TrackedBudget> {
    return owner.kind === 'customer' ? this.customerBudgets : this.budgets;
  }

  private trackedOf(holders: readonly string[]): TrackedBudget[] {
    const ids = holders.flatMap((holder) => PERIODS.map((period) => `${holder}:${period}`));
    return ids.flatMap((id) => this.budgets.peek(id) ?? this.customerBudgets.peek(id) ?? []);
  }

  private use(tracked: TrackedBudget, of: AccountBudget): void {
    this.policy.noteUse(tracked);
    if (this.policy.isWatched(tracked, of)) this.activate(tracked, of);
  }

  private activate(tracked: TrackedBudget, of: AccountBudget): void {
    if (tracked.refreshesLeft === 0) this.active.add(tracked);
    tracked.refreshesLeft = REFRESHES;
    tracked.of = of;
  }

  private open(of: AccountBudget, time: number): TrackedBudget {
    const tracked = new TrackedBudget(of, time);
    this.load(tracked, of, undefined);
    return tracked;
  }

  private load(tracked: TrackedBudget, of: AccountBudget, timeoutMs: number | undefined): void {
    if (!this.database.isUp || tracked.loading !== undefined) return;
    const read = this.readBatched({ tracked, of }).catch(() => undefined);
    const waited = timeoutMs === undefined ? read : Promise.race([read, sleep(timeoutMs)]);
    tracked.loading = waited.then(() => ((tracked.loading = undefined), tracked.balance));
  }

  private async read(readings: readonly Reading[]): Promise<void> {
    // Holds are read before spend, so that a job that is billed in between is counted twice rather than missed.
    const read = ++this.reads;
    const holds = await this.holds.costByHolder();
    const sums = await this.sumsOf(readings.map(({ of, tracked }) => ({ of, start: tracked.balance.start })));
    for (const [i, { tracked, of }] of readings.entries()) {
      if (read < tracked.lastRead) continue;
      const { balance } = tracked;
      const { spent: found, correction } = sums[i] as Sums;
      const spent = Math.max(found, balance.spent);
      const held = holdersOf(of).reduce((sum, holder) => sum + (holds.get(holder) ?? 0), 0);
      [tracked.lastRead, tracked.readAfter] = [read, this.policy.refreshes];
      if (spent !== balance.spent || held !== balance.held || correction !== balance.correction)
        tracked.update({ spent, correction, held });
    }
  }

  private async sumsOf(budgets: readonly { of: AccountBudget; start: number }[]): Promise<Sums[]> {
    const queries = budgets.map(({ of, start }) => holdersOf(of).map((account) => ({ account, start })));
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
    if (!this.database.isUp) return;
    await this.followChanges();
    const readings = [...this.active].map((tracked) => ({ tracked, of: tracked.of as AccountBudget }));
    if (readings.length > 0) await this.read(readings);
    for (const { tracked, of } of readings) {
      if (this.alerts.mayBeDue(of, tracked)) await this.alerts.check(of, tracked);
      if (--tracked.refreshesLeft <= 0 || !this.policy.isWatched(tracked, of)) this.deactivate(tracked, of);
    }
  }

  private deactivate(tracked: TrackedBudget, of: AccountBudget): void {
    this.active.delete(tracked);
    tracked.refreshesLeft = 0;
    if (!this.policy.isWatched(tracked, of)) tracked.of = undefined;
  }

  /** A selective replica marks the budgets whose changes no counter has seen, so that they are read before their next use. */
  private async followChanges(): Promise<void> {
    // An idle budget may have changed while nothing followed the changes.
    if (this.policy.advance() && this.database.kind === 'postgres') this.invalidate();
    if (!this.policy.isSelective) return;
    const holders = await this.changes.recent();
    if (holders === undefined) this.invalidate();
    else for (const tracked of this.trackedOf(holders)) tracked.lastRead = -1;
  }
}

type Sums = Pick<BudgetBalance, 'spent' | 'correction'>;
