import type { Period } from '@sluice/core';

export class IncreaseView {
  usd!: number;
  expires_at!: string;
}

export class DefaultBudgetView {
  /** The amount, without any temporary increase. */
  usd!: number;
  period!: Period;
  alerts!: number[];
  /** A temporary increase. Absent if there is none, or if it has expired. */
  increase?: IncreaseView;
}

export class BudgetView extends DefaultBudgetView {
  /** The model that the budget is for. Absent if it is for all models. */
  model?: string;
  /** Present if the budget is a default of the team or the organization, and not the account's own. */
  is_default?: boolean;
  /** The spend in the current period, according to the ledger, with repricings and adjustments. */
  spent_usd!: number;
  /** Present while the ledger is storing a backlog of requests, which `spent_usd` leaves out. */
  spent_incomplete?: boolean;
  resets_at!: string | null;
}

export class RateView {
  rpm!: number | null;
  tpm!: number | null;
  rpd!: number | null;
  tpd!: number | null;
  max_concurrent!: number | null;
}

export class PolicyView extends RateView {
  /** An account from the config cannot be changed through the admin API. */
  source!: 'api' | 'config';
  /** Rises with every change, and can be given as `if_version`. It is 0 if nothing is stored yet, and null in the config. */
  version!: number | null;
  models!: string[] | null;
  /** Patterns of MCP tools. Null neither grants nor limits any. */
  tools!: string[] | null;
  /** Present if no admin set `tools`, which then only limits what other accounts grant. */
  tools_only_limit?: boolean;
  budget!: BudgetView | null;
  /** The further budgets, each for another period or for one model. */
  budgets!: BudgetView[];
  blocked!: boolean;
  guardrails!: string[];
  metadata!: Record<string, unknown>;
  created_at!: string | null;
}
