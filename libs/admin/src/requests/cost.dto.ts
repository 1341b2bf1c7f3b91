export class CostLine {
  /**
   * A key of a price, such as `input` or `audio_output`, or a hosted tool, such as `web_search`. `provider_charge` is
   * the cost that the response stated, and `other` is what the ledger's counts do not explain.
   */
  item!: string;
  /** The number of tokens, or of the unit that `item` names. No two lines count the same token. */
  quantity!: number | null;
  /** The price of one million units of the item. */
  usd_per_million!: number | null;
  cost_usd!: number;
  /** The model that used the item, unless that is the attempt's own model. */
  model?: string;
  /** True if the item has no rate. Tokens are then counted at an ordinary rate, and anything else as free. */
  unpriced?: boolean;
}

/** What one attempt was billed. */
export class Charge {
  /** The attempt's position among the request's attempts, from 1. */
  attempt!: number;
  provider!: string;
  model!: string;
  /** The attempt's cost. Null if any of its usage had no rate. */
  cost_usd!: number | null;
  /** The amount that was counted against budgets, if only some of the usage had a rate. */
  partial_cost_usd!: number | null;
  price_version!: string | null;
  usage_estimated!: boolean;
  /**
   * The lines, which add up to the cost or the partial cost. Null if the attempt had no price, or if the gateway no
   * longer has that version of the price.
   */
  lines!: CostLine[] | null;
}

export class CostView {
  /** The cost. If the request is `unpriced`, this is only the part that was counted against budgets. */
  cost_usd!: number | null;
  unpriced!: boolean;
  /** One charge for each billed attempt. Empty if no provider billed for the request. */
  charges!: Charge[];
}
