import { Injectable } from '@nestjs/common';
import type { NanoUsd } from '@sluice/core';
import { accountsOf } from '@sluice/ledger';

interface Charged {
  readonly key_id: string;
  readonly team: string | null;
}

/** The total that the unbilled jobs of one key hold of its budget and its team's. */
export interface CostHold extends Charged {
  readonly held: NanoUsd;
}

/** What one unbilled job holds of the daily token limits of its key and its team. */
export interface TokenHold extends Charged {
  readonly request_id: string;
  readonly held_tokens: number | null;
}

export interface JobHoldSource {
  heldCosts(): Promise<CostHold[]>;
  heldTokens(): Promise<TokenHold[]>;
}

/** Tells budgets and daily limits what is reserved for batches and background responses that are not yet billed. */
@Injectable()
export class JobHolds {
  /** The jobs belong to `provider-objects`, which depends on this library and so sets this when it is created. */
  source: JobHoldSource | undefined = undefined;

  async costByAccount(): Promise<Map<string, NanoUsd>> {
    const amounts = new Map<string, NanoUsd>();
    for (const hold of (await this.source?.heldCosts()) ?? [])
      for (const account of accountsOf(hold)) amounts.set(account, (amounts.get(account) ?? 0) + hold.held);
    return amounts;
  }

  async tokens(): Promise<TokenHold[]> {
    return (await this.source?.heldTokens()) ?? [];
  }
}
