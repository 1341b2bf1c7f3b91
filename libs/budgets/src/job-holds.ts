import { Injectable } from '@nestjs/common';
import { accountsOf, type NanoUsd, type Payer } from '@sluice/core';

export interface ChargedJob extends Payer {
  /** A JSON list of the holders that the job will be charged to. Null for a job that an earlier release started. */
  readonly holders: string | null;
}

/** The total that unbilled jobs with the same holders hold of their budgets. */
export interface CostHold extends ChargedJob {
  readonly held: NanoUsd;
}

/** What one unbilled job holds of the daily token limits of its accounts. */
export interface TokenHold extends ChargedJob {
  readonly request_id: string;
  readonly held_tokens: number | null;
}

export interface JobHoldSource {
  heldCosts(): Promise<CostHold[]>;
  heldTokens(): Promise<TokenHold[]>;
}

export function holdersOfJob(job: ChargedJob): string[] {
  return job.holders === null ? accountsOf(job, undefined) : (JSON.parse(job.holders) as string[]);
}

/** Tells budgets and daily limits what is reserved for batches and background responses that are not yet billed. */
@Injectable()
export class JobHolds {
  /** The jobs belong to `provider-objects`, which depends on this library and so sets this when it is created. */
  source: JobHoldSource | undefined = undefined;

  async costByHolder(): Promise<Map<string, NanoUsd>> {
    const amounts = new Map<string, NanoUsd>();
    for (const hold of (await this.source?.heldCosts()) ?? [])
      for (const holder of holdersOfJob(hold)) amounts.set(holder, (amounts.get(holder) ?? 0) + hold.held);
    return amounts;
  }

  async tokens(): Promise<TokenHold[]> {
    return (await this.source?.heldTokens()) ?? [];
  }
}
