export class CostLine {
  /** `other` is what the ledger's counts do not explain, such as media, an hour's cache or a batch's discount. */
  item!:
    | 'input'
    | 'cache_read'
    | 'cache_write'
    | 'output'
    | 'reasoning'
    | 'images'
    | 'seconds'
    | 'characters'
    | 'request'
    | 'other';
  /** Tokens, or what the item names. No two lines count the same token. */
  quantity!: number | null;
  /** For a million of them. */
  usd_per_million!: number | null;
  cost_usd!: number;
}

/** What one attempt was billed. */
export class Charge {
  /** Its place among the request's attempts, from 1. */
  attempt!: number;
  provider!: string;
  model!: string;
  /** Null if it had no price. */
  cost_usd!: number | null;
  price_version!: string | null;
  usage_estimated!: boolean;
  /** They add up to its cost. Null if it had no price, or the gateway no longer has that version of it. */
  lines!: CostLine[] | null;
}

export class CostView {
  cost_usd!: number | null;
  /** Empty if no provider billed for it. */
  charges!: Charge[];
}
