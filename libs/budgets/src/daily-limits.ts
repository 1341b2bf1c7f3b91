import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { ConfigStore } from '@sluice/config';
import { DAY_MS, batchPerTick, sharedSlotOf, timeOfRequest, type Account } from '@sluice/core';
import { HOUR_MS, Ledger, RollupsRepository, type HourlyUsage } from '@sluice/ledger';
import { CounterStore, TRANSIENT_IDLE_MS, dailyCounter, type PastUse } from '@sluice/limits';
import { Database, Valkey } from '@sluice/storage';
import { JobHolds, holdersOfJob, type TokenHold } from './job-holds';

/** The most accounts in one database read that requests wait for. */
const BATCH = 100;
/** A refund reaches back this much before its job began, since clocks differ and the command takes time to arrive. */
const REFUND_MARGIN_MS = 60_000;

interface PendingRestore {
  readonly owner: Account;
  readonly hashSlot: string;
}

/** Keeps the counters of `rpd` and `tpd` in step with the ledger: after a restart, and when a job has been billed. */
@Injectable()
export class DailyLimits {
  /**
   * The limits whose counters have been restored from the ledger since this process or Valkey started. A promise stands
   * for a restore that is under way.
   */
  private readonly restored: LRUCache<string, Promise<void> | true>;
  /** Clients can make up customers, so their counters expire when idle, and are restored again before they could. */
  private readonly restoredCustomers: LRUCache<string, Promise<void> | true>;
  private readonly restoreBatched = batchPerTick<PendingRestore>(BATCH, (pending) => this.restoreAll(pending));
  /** Resolves when the previous process's journal is in the database, which the first read must wait for. */
  private caughtUp: Promise<unknown> | undefined = undefined;

  constructor(
    private readonly counters: CounterStore,
    private readonly rollups: RollupsRepository,
    private readonly holds: JobHolds,
    private readonly ledger: Ledger,
    private readonly database: Database,
    valkey: Valkey,
    config: ConfigStore,
  ) {
    const { keyCacheSize, customerCacheSize } = config.current.settings;
    this.restored = new LRUCache({ maxSize: 2 * keyCacheSize, sizeCalculation: () => 1 });
    this.restoredCustomers = new LRUCache({
      maxSize: customerCacheSize,
      sizeCalculation: () => 1,
      ttl: TRANSIENT_IDLE_MS / 2,
    });
    valkey.recovered.subscribe(() => [this.restored, this.restoredCustomers].forEach((cache) => cache.clear()));
  }

  /**
   * Restores the accounts' counters from the ledger. Returns a promise only for an account's first request. The promise
   * never rejects: if the database is down, a later request tries again.
   */
  restore(accounts: readonly Account[], hashSlot: string): Promise<unknown> | undefined {
    let waits: Promise<void>[] | undefined;
    for (const owner of accounts) {
      const { rpd, tpd } = owner.policy.limits;
      if (rpd === undefined && tpd === undefined) continue;
      const key = `${sharedSlotOf(owner.account) ?? hashSlot} ${owner.account} ${rpd !== undefined} ${tpd !== undefined}`;
      const state = this.cacheFor(owner).get(key) ?? this.start(key, { owner, hashSlot });
      if (state instanceof Promise) (waits ??= []).push(state);
    }
    return waits && Promise.all(waits);
  }

  /** Replaces the estimate that a job has held since its start with what it used. Call it once for each job. */
  async settleJob(job: TokenHold & { readonly tenant: string }, tokens: number): Promise<void> {
    if (!job.held_tokens) return;
    const agoMs = Date.now() - timeOfRequest(job.request_id) + REFUND_MARGIN_MS;
    const refund = { agoMs, amount: job.held_tokens };
    // Providers and budgets for one model have no daily limits.
    for (const account of holdersOfJob(job).filter((holder) => !/^provider:|,/.test(holder)))
      await this.counters.edit(job.tenant, dailyCounter(account, 'tpd'), { refund, add: tokens });
  }

  private cacheFor({ kind }: Account): LRUCache<string, Promise<void> | true> {
    return kind === 'customer' ? this.restoredCustomers : this.restored;
  }

  private start(key: string, pending: PendingRestore): Promise<void> | undefined {
    if (!this.database.isUp) return undefined;
    const cache = this.cacheFor(pending.owner);
    const restoring = this.restoreBatched(pending).then(
      () => void cache.set(key, true),
      () => void cache.delete(key),
    );
    cache.set(key, restoring);
    return restoring;
  }

  private async restoreAll(pending: readonly PendingRestore[]): Promise<void> {
    await (this.caughtUp ??= this.ledger.tryCatchUp());
    const owners = pending.map(({ owner }) => owner);
    const jobs = await this.holds.tokens();
    const hours = await this.rollups.dailyLimitUsage(owners, Date.now() - DAY_MS);
    await Promise.all(pending.map((one, i) => this.restoreOne(one, hours[i] ?? [], jobs)));
  }

  private async restoreOne(
    { owner: { account, policy }, hashSlot }: PendingRestore,
    hours: readonly HourlyUsage[],
    jobs: readonly TokenHold[],
  ): Promise<void> {
    const now = Date.now();
    const held = jobs
      .filter((job) => holdersOfJob(job).includes(account))
      .map((job) => ({ agoMs: now - timeOfRequest(job.request_id), amount: job.held_tokens ?? 0 }));
    const restore = async (name: 'rpd' | 'tpd', unit: 'requests' | 'tokens', more: PastUse[]): Promise<void> => {
      // The ledger's sums are by the hour, so each is taken to be as recent as the end of its hour.
      const uses = hours
        .map((hour) => ({ agoMs: Math.max(now - hour.start - HOUR_MS, 0), amount: hour[unit] }))
        .concat(more)
        .filter(({ agoMs, amount }) => amount > 0 && agoMs < DAY_MS)
        .sort((a, b) => b.agoMs - a.agoMs);
      const atLeast = uses.reduce((sum, { agoMs, amount }) => sum + (agoMs < DAY_MS - HOUR_MS ? amount : 0), 0);
      if (policy.limits[name] !== undefined && uses.length > 0)
        await this.counters.edit(hashSlot, dailyCounter(account, name), { history: { uses, atLeast } });
    };
    await Promise.all([restore('rpd', 'requests', []), restore('tpd', 'tokens', held)]);
  }
}
