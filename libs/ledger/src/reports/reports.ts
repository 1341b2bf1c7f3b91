import { Injectable } from '@nestjs/common';
import { invalidRequest } from '@sluice/core';
import { Ledger } from '../ledger';
import { ReplicaBacklogs } from '../replicas/replica-backlogs';
import { Retention } from '../retention/retention';
import { RequestsRepository, type EndUserSums, type RequestFilter } from '../rows/requests.repository';
import { toEntry, type LedgerEntry, type LedgerRow } from '../rows/row';
import {
  FOR_EVER,
  RollupReportsRepository,
  detailFrom,
  type UsageFilter,
  type UsagePage,
  type UsageSums,
} from './rollup-reports.repository';

export interface UsageReport extends UsageSums {
  /** Requests that other replicas finished after this time may be missing. Absent if there are no other replicas. */
  readonly completeUntil: number | undefined;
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
  ) {}

  async usage(asked: Partial<UsageFilter>, page: UsagePage): Promise<UsageReport> {
    const isHourly = page.groups.includes('hour');
    const filter = { ...asked, from: asked.from ?? (isHourly ? this.retention.horizon : 0), to: asked.to ?? FOR_EVER };
    this.checkKept(detailFrom(filter, page.groups));
    await this.ledger.catchUp();
    const { storedUntil } = await this.replicas.others();
    return { ...(await this.rollups.sum(filter, page)), completeUntil: storedUntil };
  }

  /** Returns the matching requests, newest first. */
  async requests(filter: RequestFilter): Promise<LedgerEntry[]> {
    await this.ledger.catchUp();
    return (await this.rows.list(filter)).map(withTeamId);
  }

  async countRequests(filter: RequestFilter): Promise<number> {
    await this.ledger.catchUp();
    return this.rows.count(filter);
  }

  /** No daily sums are kept by end user, so this reads the requests themselves. */
  async byEndUser(filter: RequestFilter): Promise<EndUserSums[]> {
    if ((filter.from ?? 0) < this.retention.horizon) {
      const message = `End users are known only since ${new Date(this.retention.horizon).toISOString()}.`;
      throw invalidRequest('beyond_retention', message);
    }
    await this.ledger.catchUp();
    return this.rows.sumByEndUser(filter);
  }

  /** Rejects, rather than returning `undefined`, if the request may still be in this replica's journal. */
  async request(id: string): Promise<LedgerEntry | undefined> {
    const row = (await this.rows.find(id)) ?? (await this.ledger.catchUp().then(() => this.rows.find(id)));
    return row && withTeamId(row);
  }

  /** Throws if the report needs pruned rows, since its totals would be too low and still look right. */
  private checkKept(time: number): void {
    const { horizon } = this.retention;
    if (time >= horizon) return;
    const message = `Before ${new Date(horizon).toISOString()} only whole days are kept. Give "from" and "to" as dates, and group by day or month.`;
    throw invalidRequest('beyond_retention', message);
  }
}

function withTeamId(row: LedgerRow): LedgerEntry {
  return { ...toEntry(row), team: row.team };
}
