import { Injectable } from '@nestjs/common';
import { DAY_MS, teamNameOf, type NanoUsd } from '@sluice/core';
import { Outbox, S3Export } from '@sluice/exports';
import { Database, allOf, equals, sql, type Session, type SqlValue } from '@sluice/storage';
import type { UsageFilter } from '../reports/usage-filter';
import { Rollup } from '../rollups/rollup';
import { addSpendCorrections } from '../rollups/spend.repository';

/** A credit or a charge. Each of `key_id`, `team`, `user_id` and `end_user` is empty if the adjustment has none. */
export interface AdjustmentRow {
  readonly id: string;
  /** The moment that the adjustment counts at, in budgets and in reports. */
  readonly time: number;
  readonly created_at: number;
  readonly actor: string;
  readonly key_id: string;
  /** The team's id. */
  readonly team: string;
  readonly user_id: string;
  readonly end_user: string;
  readonly amount: NanoUsd;
  readonly reason: string;
  /** A hash of what was asked for, by which a repeat is recognised. */
  readonly fingerprint: string;
  readonly idempotency_key: string | null;
}

/** An adjustment as the admin API and the export show it. */
export interface AdjustmentEntry extends Record<'key_id' | 'team' | 'user' | 'customer', string | null> {
  id: string;
  time: string;
  created_at: string;
  actor: string;
  usd: number;
  reason: string;
}

export function toAdjustmentEntry(row: AdjustmentRow): AdjustmentEntry {
  return {
    id: row.id,
    time: new Date(row.time).toISOString(),
    created_at: new Date(row.created_at).toISOString(),
    actor: row.actor,
    key_id: row.key_id || null,
    team: row.team ? teamNameOf(row.team) : null,
    user: row.user_id || null,
    customer: row.end_user || null,
    usd: row.amount / 1e9,
    reason: row.reason,
  };
}

/** The `adjustments` table, which is never pruned. */
@Injectable()
export class AdjustmentsRepository {
  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
    private readonly s3: S3Export,
  ) {}

  /** Returns one page, with the latest that was made first. */
  list(filter: Partial<UsageFilter>, after: string | undefined, limit: number): Promise<AdjustmentRow[]> {
    const { from, to, team, key_id, user, end_user } = filter;
    const where = allOf(
      ...Object.entries({ team, key_id, user_id: user, end_user }).map(([column, value]) => equals(column, value)),
      from !== undefined && sql`time >= ${from}`,
      to !== undefined && sql`time < ${to}`,
      after !== undefined && sql`id < ${after}`,
    );
    const query = sql`select * from sluice.adjustments where ${where} order by id desc limit ${limit}`;
    return this.database.report((session) => session.rows(query));
  }

  /** Finds the adjustment with an idempotency key or, with no key, one with the fingerprint that was made after `since`. */
  async findEarlier(
    session: Session,
    key: string | undefined,
    fingerprint: string,
    since: number,
  ): Promise<AdjustmentRow | undefined> {
    const where = equals('idempotency_key', key) ?? sql`fingerprint = ${fingerprint} and created_at > ${since}`;
    return (
      await session.rows<AdjustmentRow>(sql`select * from sluice.adjustments where ${where} order by id desc limit 1`)
    )[0];
  }

  /** Stores an adjustment, and corrects the spend of its holders. */
  async insert(session: Session, row: AdjustmentRow, holders: readonly string[]): Promise<void> {
    const corrections = new Rollup();
    for (const holder of holders) corrections.add([holder, row.time - (row.time % DAY_MS)], [row.amount]);
    await session.insertAll([
      { table: 'sluice.adjustments', columns: Object.keys(row), then: '', rows: [Object.values(row) as SqlValue[]] },
      this.outbox.messages('export', 'ledger.adjustments', () => [[toAdjustmentEntry(row)]]),
      this.s3.lines('adjustments', [row], toAdjustmentEntry),
      addSpendCorrections(corrections),
    ]);
  }
}
