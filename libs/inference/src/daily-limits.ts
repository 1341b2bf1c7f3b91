import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import { ConfigStore } from '@sluice/config';
import { DAY_MS, accountOf, batchPerTick, timeOfRequest, type Holder } from '@sluice/core';
import { CounterStore, dailyCounter, type PastUse } from '@sluice/limits';
import { Database, Valkey } from '@sluice/storage';
import { DailyUsage, Ledger, Objects, type HourlyUsage, type ObjectRow, type TokenHold } from '@sluice/usage';
import { LRUCache } from 'lru-cache';

const HOUR_MS = 3_600_000;
/** Holders that requests wait for in one reading. */
const BATCH = 100;
/** A refund reaches back this much before its job began, since clocks differ and the command takes time to arrive. */
const REFUND_MARGIN_MS = 60_000;

interface Wanted {
  readonly holder: Principal['scopes'][number];
  readonly tenant: string;
}

/** Keeps the counters of `rpd` and `tpd` in step with the ledger: after a restart, and when a job has been billed. */
@Injectable()
export class DailyLimits {
  /** The limits whose counters have been compared with the ledger since this process or Valkey started, or are being. */
  private readonly restored: LRUCache<string, Promise<void> | true>;
  private readonly restoreWithOthers = batchPerTick<Wanted>(BATCH, (wanted) => this.restoreAll(wanted));
  /** The journal that the last process left must be in the database before the first reading. */
  private caughtUp: Promise<unknown> | undefined = undefined;

  constructor(
    private readonly counters: CounterStore,
    private readonly usage: DailyUsage,
    private readonly objects: Objects,
    private readonly ledger: Ledger,
    private readonly database: Database,
    valkey: Valkey,
    config: ConfigStore,
  ) {
    this.restored = new LRUCache({ maxSize: 2 * config.current.settings.keyCacheSize, sizeCalculation: () => 1 });
    valkey.recovered.subscribe(() => this.restored.clear());
  }

  /** Waits only at a holder's first request. It never rejects: without the database, a later request tries again. */
  restore({ scopes, tenant }: Principal): Promise<unknown> | undefined {
    let waits: Promise<void>[] | undefined;
    for (const holder of scopes) {
      const { rpd, tpd } = holder.limits;
      if (rpd === undefined && tpd === undefined) continue;
      const key = `${tenant} ${holder.account} ${rpd !== undefined} ${tpd !== undefined}`;
      const state = this.restored.get(key) ?? this.start(key, { holder, tenant });
      if (state instanceof Promise) (waits ??= []).push(state);
    }
    return waits && Promise.all(waits);
  }

  /** Replaces the estimate that a job has held since its start with what it used. Call it once for each job. */
  async settleJob(job: ObjectRow, tokens: number): Promise<void> {
    if (!job.held_tokens) return;
    const agoMs = Date.now() - timeOfRequest(job.request_id) + REFUND_MARGIN_MS;
    const refund = { agoMs, amount: job.held_tokens };
    for (const account of accountsOf(job))
      await this.counters.edit(job.tenant, dailyCounter(account, 'tpd'), { refund, add: tokens });
  }

  private start(key: string, wanted: Wanted): Promise<void> | undefined {
    if (!this.database.isUp) return undefined;
    const restoring = this.restoreWithOthers(wanted).then(
      () => void this.restored.set(key, true),
      () => void this.restored.delete(key),
    );
    this.restored.set(key, restoring);
    return restoring;
  }

  private async restoreAll(wanted: readonly Wanted[]): Promise<void> {
    await (this.caughtUp ??= this.ledger.tryCatchUp());
    const holders = wanted.map(({ holder }): Holder => holder);
    const jobs = await this.objects.holdingTokens();
    const hours = await this.usage.read(holders, Date.now() - DAY_MS);
    await Promise.all(wanted.map((one, i) => this.restoreOne(one, hours[i] ?? [], jobs)));
  }

  private async restoreOne(
    { holder: { account, limits }, tenant }: Wanted,
    hours: readonly HourlyUsage[],
    jobs: readonly TokenHold[],
  ): Promise<void> {
    const now = Date.now();
    const held = jobs
      .filter((job) => accountsOf(job).includes(account))
      .map((job) => ({ agoMs: now - timeOfRequest(job.request_id), amount: job.held_tokens ?? 0 }));
    const restore = async (name: 'rpd' | 'tpd', unit: 'requests' | 'tokens', more: PastUse[]): Promise<void> => {
      // The ledger's sums are by the hour, so each is taken to be as recent as the end of its hour.
      const uses = hours
        .map((hour) => ({ agoMs: Math.max(now - hour.start - HOUR_MS, 0), amount: hour[unit] }))
        .concat(more)
        .filter(({ agoMs, amount }) => amount > 0 && agoMs < DAY_MS)
        .sort((a, b) => b.agoMs - a.agoMs);
      const atLeast = uses.reduce((sum, { agoMs, amount }) => sum + (agoMs < DAY_MS - HOUR_MS ? amount : 0), 0);
      if (limits[name] !== undefined && uses.length > 0)
        await this.counters.edit(tenant, dailyCounter(account, name), { history: { uses, atLeast } });
    };
    await Promise.all([restore('rpd', 'requests', []), restore('tpd', 'tokens', held)]);
  }
}

function accountsOf({ key_id, team }: TokenHold): string[] {
  return team === null ? [accountOf('key', key_id)] : [accountOf('key', key_id), accountOf('team', team)];
}
