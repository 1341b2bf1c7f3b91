import type { Period } from '@sluice/core';

export class BudgetView {
  usd!: number;
  period!: Period;
  alerts!: number[];
  /** The spend in the current period, according to the ledger. */
  spent_usd!: number;
  /** Present while the ledger is storing a backlog of requests, which `spent_usd` leaves out. */
  spent_incomplete?: boolean;
  resets_at!: string | null;
}

export class PolicyView {
  /** A key or a team from the config cannot be changed through the admin API. */
  source!: 'api' | 'config';
  models!: string[] | null;
  rpm!: number | null;
  tpm!: number | null;
  rpd!: number | null;
  tpd!: number | null;
  max_concurrent!: number | null;
  budget!: BudgetView | null;
  blocked!: boolean;
  guardrails!: string[];
  metadata!: Record<string, unknown>;
  created_at!: string | null;
}
