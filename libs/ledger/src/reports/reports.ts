import { Injectable } from '@nestjs/common';
import { GatewayError, invalidRequest } from '@sluice/core';
import { Backfill } from '../backfill/backfill';
import { Ledger } from '../ledger';
import { ReplicaBacklogs } from '../replicas/replica-backlogs';
import { Retention } from '../retention/retention';
import { RequestsRepository, type RequestFilter } from '../rows/requests.repository';
import type { LedgerEntry } from '../rows/row';
import { toStoredEntry, type OriginalEntry, type StoredRow } from '../rows/stored-row';
import { earliestNewEnd, feedPosition, type FeedPosition } from './feed-position';
import { RollupReportsRepository } from './rollup-reports.repository';
import { FOR_EVER, detailFrom, sourceOf, type UsageFilter, type UsagePage, type UsageSums } from './usage-filter';

export interface UsageReport extends UsageSums {
  /** Requests that other replicas finished after this time may be missing. Absent if there are no other replicas. */
  readonly completeUntil: number | undefined;
}

export interface RequestSearch {
  readonly requests: (LedgerEntry & OriginalEntry)[];
  /** The id of the oldest request that was searched. Absent if the search had no need to stop. */
  readonly stoppedAt: string | undefined;
  /** Where a later search can take over, to find what has been stored since. */
  readonly position: FeedPosition;
}

/** Reads the ledger, after waiting for the journals to be flushed. Filters and results identify teams by id. */
@Injectable()
export class Reports {
  constructor(
    private readonly rows: RequestsRepository,
    private readonly rollups: RollupReportsRepository,
    private readonly ledger: Ledger,
    private readonly retention: Retention,
    private readonly replicas: ReplicaBacklogs,
    private readonly backfill: Backfill,
  ) {}

  async usage(asked: Partial<UsageFilter>, page: UsagePage): Promise<UsageReport> {
    const isHourly = page.groups.includes('hour');
    const filter = { ...asked, from: asked.from ?? (isHourly ? this.retention.horizon : 0), to: asked.to ?? FOR_EVER };
    this.checkKept(detailFrom(filter, page.groups));
    await this.ledger.catchUp();
    const { storedUntil } = await this.replicas.others();
    const source = sourceOf(filter, page.groups);
    const usesTargets = source === 'target_usage' || sourceOf(filter, []) === 'target_usage';
    const isBackfilling = usesTargets && !(await this.backfill.covers(filter.from));
    if (source === 'requests' || isBackfilling) await this.checkRequestsKept(filter, source !== 'requests');
    else if (filter.untagged !== undefined) await this.checkRequestsKept(filter, false);
    const sums = await this.rollups.sum(filter, page, isBackfilling ? 'target_usage' : undefined);
    return { ...sums, completeUntil: storedUntil };
  }

  /** Returns the matching requests, newest first. */
  async requests(filter: RequestFilter): Promise<(LedgerEntry & OriginalEntry)[]> {
    await this.ledger.catchUp();
    return (await this.rows.list(filter)).map(withTeamId);
  }

  /** Like `requests`, but searches a limited number of them. With `since`, it leaves out most of what was stored before. */
  async search(filter: RequestFilter, since?: FeedPosition): Promise<RequestSearch> {
    const position = feedPosition(await this.replicas.others(), Date.now());
    await this.ledger.catchUp();
    const { rows, stoppedAt } = await this.rows.search({
      ...filter,
      endedFrom: since && earliestNewEnd(since, position),
    });
    return { requests: rows.map(withTeamId), stoppedAt, position };
  }

  /** Returns the ids of all teams that there have ever been, in order. */
  teamIds(after: string | undefined, limit: number): Promise<string[]> {
    return this.rollups.teamIds(after, limit);
  }

  async countRequests(filter: RequestFilter): Promise<number> {
    await this.ledger.catchUp();
    return this.rows.count(filter);
  }

  /** Rejects, rather than returning `undefined`, if the request may still be in this replica's journal. */
  async request(id: string): Promise<(LedgerEntry & OriginalEntry) | undefined> {
    const row = (await this.rows.find(id)) ?? (await this.ledger.catchUp().then(() => this.rows.find(id)));
    return row && withTeamId(row);
  }

  /** Throws if a report that must read the requests themselves would miss some that have been pruned. */
  private async checkRequestsKept(filter: UsageFilter, isTemporary: boolean): Promise<void> {
    const { horizon } = this.retention;
    if (filter.from >= horizon || !(await this.rollups.hasUsageBefore(filter, horizon))) return;
    if (isTemporary) {
      const message =
        'The requests from before the upgrade are still being summed by user and provider. Try again in a few minutes.';
      throw new GatewayError({ kind: 'gateway', status: 503, code: 'ledger_behind', message, retryAfterMs: 60_000 });
    }
    const message = `This report reads single requests, which are kept only since ${new Date(horizon).toISOString()}. Give a later "from". Older days have no end users or untagged requests, and cannot combine a key or a tag with a user, a provider or a target's model.`;
    throw invalidRequest('beyond_retention', message, 'from');
  }

  /** Throws if the report needs pruned rows, since its totals would be too low and still look right. */
  private checkKept(time: number): void {
    const { horizon } = this.retention;
    if (time >= horizon) return;
    const message = `Before ${new Date(horizon).toISOString()} only whole days are kept. Give "from" and "to" as dates, and group by day or month.`;
    throw invalidRequest('beyond_retention', message);
  }
}

function withTeamId(row: StoredRow): LedgerEntry & OriginalEntry {
  return { ...toStoredEntry(row), team: row.team };
}
