export class CostLine {
  /**
   * A key of a price, such as `input` or `audio_output`, or a hosted tool, such as `web_search`. `provider_charge` is
   * the cost that the response stated, and `other` is what the ledger's counts do not explain.
   */
  item!: string;
  /** Tokens, or what the item names. No two lines count the same token. */
  quantity!: number | null;
  /** For a million of them. */
  usd_per_million!: number | null;
  cost_usd!: number;
  /** The model that used it, unless that is the attempt's own. */
  model?: string;
  /** True if it has no rate. Tokens are then counted at an ordinary rate, and anything else at nothing. */
  unpriced?: boolean;
}

/** What one attempt was billed. */
export class Charge {
  /** Its place among the request's attempts, from 1. */
  attempt!: number;
  provider!: string;
  model!: string;
  /** Null if any of its usage had no rate. */
  cost_usd!: number | null;
  /** If only some of its usage had a rate: what was counted against budgets. */
  partial_cost_usd!: number | null;
  price_version!: string | null;
  usage_estimated!: boolean;
  /** They add up to its cost, or its partial cost. Null if it had no price, or the gateway no longer has that version of it. */
  lines!: CostLine[] | null;
}

export class CostView {
  /** If it is `unpriced`, only the part that was counted against budgets. */
  cost_usd!: number | null;
  unpriced!: boolean;
  /** Empty if no provider billed for it. */
  charges!: Charge[];
}
