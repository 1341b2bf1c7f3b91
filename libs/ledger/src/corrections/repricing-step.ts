import { Injectable } from '@nestjs/common';
import { firstRequestIdAt, type NanoUsd } from '@sluice/core';
import { Outbox, S3Export } from '@sluice/exports';
import { CurrentBills, type Unrepriceable } from '@sluice/pricing';
import type { Insert, Session } from '@sluice/storage';
import { rollUp } from '../rollups/rollups';
import { addUsageRollups } from '../rollups/rollups.repository';
import { addSpendCorrections } from '../rollups/spend.repository';
import { toStoredEntry, type StoredRow } from '../rows/stored-row';
import { repriceRow } from './reprice-row';
import { findJobKinds, readNextRequests, updateCosts, type RepricingRow } from './repricings.repository';
import { spendDifference } from './spend-difference';

const BATCH = 400;

/** What a repricing has done so far. The costs are those of all its `requests`, changed or not. */
export interface RepricingFigures {
  requests: number;
  changed: number;
  newlyPriced: number;
  skipped: Partial<Record<Unrepriceable, number>>;
  costBefore: NanoUsd;
  costAfter: NanoUsd;
}

export const NO_FIGURES: RepricingFigures = {
  requests: 0,
  changed: 0,
  newlyPriced: 0,
  skipped: {},
  costBefore: 0,
  costAfter: 0,
};

/** Reprices one batch of requests, and corrects every sum and every holder's spend by the difference. */
@Injectable()
export class RepricingStep {
  constructor(
    private readonly bills: CurrentBills,
    private readonly outbox: Outbox,
    private readonly s3: S3Export,
  ) {}

  /** Returns the repricing with its new progress, which the caller must save in the same transaction. */
  async run(session: Session, repricing: RepricingRow): Promise<RepricingRow> {
    // Otherwise a range that ends in the future would follow the traffic for as long.
    const endId = firstRequestIdAt(Math.min(repricing.to_time, repricing.created_at + 1));
    const { rows, lastId } = await readNextRequests(session, repricing, endId, BATCH);
    const context = {
      id: repricing.id,
      model: repricing.model,
      bills: this.bills,
      jobs: await findJobKinds(session, rows),
    };
    const figures = JSON.parse(repricing.figures) as RepricingFigures;
    const [before, after]: [StoredRow[], StoredRow[]] = [[], []];
    for (const row of rows) {
      const outcome = repriceRow(row, context);
      if (outcome === 'unselected') continue;
      figures.requests++;
      figures.costBefore += row.cost ?? 0;
      figures.costAfter += (typeof outcome === 'string' ? row : outcome).cost ?? 0;
      if (typeof outcome !== 'string') {
        figures.changed++;
        figures.newlyPriced += Number(outcome.unpriced < row.unpriced);
        before.push(row);
        after.push(outcome);
      } else if (outcome !== 'unchanged') figures.skipped[outcome] = (figures.skipped[outcome] ?? 0) + 1;
    }
    if (repricing.dry_run === 0 && after.length > 0) {
      await updateCosts(session, after);
      await session.insertAll(await this.differences(session, before, after));
    }
    const completed_at = lastId === undefined ? Date.now() : null;
    return { ...repricing, after_id: lastId ?? endId, figures: JSON.stringify(figures), completed_at };
  }

  private async differences(
    session: Session,
    before: readonly StoredRow[],
    after: readonly StoredRow[],
  ): Promise<Insert[]> {
    const [old, sums] = [rollUp(before), rollUp(after)];
    for (const name of ['usage', 'tagUsage', 'targetUsage', 'spend'] as const) sums[name].subtract(old[name]);
    const repriced_at = new Date().toISOString();
    return [
      this.outbox.messages('export', 'ledger.repriced', () => [after.map(toStoredEntry)]),
      this.s3.lines('repriced', after, (row) => ({ ...toStoredEntry(row), repriced_at })),
      ...addUsageRollups(sums),
      addSpendCorrections(await spendDifference(session, sums.spend, before, after)),
    ];
  }
}
