import { Injectable } from '@nestjs/common';
import type { NanoUsd } from '@sluice/core';
import { SpendRepository } from '@sluice/ledger';
import { JobHolds } from './job-holds';

/** A correction is looked for this long before the last look, since clocks differ and a transaction takes time. */
const MARGIN_MS = 15_000;
const MAX_HOLDERS = 1000;

/** Finds the holders whose balance has changed in a way that no counter sees: by a correction, or by a job. */
@Injectable()
export class SpendChanges {
  private held = new Map<string, NanoUsd>();
  private lookedAt = Date.now();

  constructor(
    private readonly spend: SpendRepository,
    private readonly holds: JobHolds,
  ) {}

  /** Returns the holders that may have changed since the last call, or `undefined` if there are too many to list. */
  async recent(): Promise<string[] | undefined> {
    const [before, now] = [this.held, Date.now()];
    const corrected = await this.spend.correctedSince(this.lookedAt - MARGIN_MS, MAX_HOLDERS);
    const after = await this.holds.costByHolder();
    [this.held, this.lookedAt] = [after, now];
    const ofJobs = [...before.keys(), ...after.keys()].filter((holder) => before.get(holder) !== after.get(holder));
    return corrected.length === MAX_HOLDERS ? undefined : corrected.concat(ofJobs);
  }
}
