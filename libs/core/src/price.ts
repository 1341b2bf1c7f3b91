import type { Counts, MediaTokens, Unit } from './usage';

/** Rates in trillionths of a dollar per token, which holds a price per million tokens to six decimals. */
export interface Rates {
  readonly input: number;
  /** The rate for output, which an embedding model does not need. */
  readonly output: number | undefined;
  /** The rate for reasoning. Absent if reasoning costs the same as other output. */
  readonly reasoning: number | undefined;
  readonly cacheRead: number;
  readonly cacheWrite: number;
  readonly cacheWriteHour: number;
  /** The rates for cache writes with any other long lifetime, by that lifetime. */
  readonly cacheWriteTtl?: Counts;
  /** The fee for each request. */
  readonly request: number;
  readonly media?: MediaTokens;
  /** The rates that are not known, for which an ordinary rate stands in. A request that needs one is unpriced. */
  readonly unknown?: readonly ('output' | 'cache_write' | 'cache_write_hour' | 'long_context' | 'batch')[];
}

export interface TokenRates extends Rates {
  /**
   * The rates for long prompts, by rising `above`. The last one that the input exceeds applies to the whole request.
   */
  readonly longContext: readonly (Rates & { readonly above: number })[];
}

/** A target's price. Unbilled jobs store it as JSON, so a field may be added but may not change its meaning. */
export interface Price extends TokenRates {
  /** Names the price's source. The version changes whenever a rate may have changed. */
  readonly version: string;
  /** Trillionths of a dollar for each unit. Where a unit rate applies, tokens are not charged. */
  readonly units?: Readonly<Partial<Record<Unit, number>>>;
  /** The fewest units that a request is charged for. */
  readonly minimumUnits?: number;
  /** True if the price has no rates for tokens. */
  readonly tokenless?: boolean;
  /** The cost of work in a batch, as a share of the standard cost. The tier `batch`, if present, is more exact. */
  readonly batchFactor?: number;
  /** Trillionths of a dollar for each use of a hosted tool, by tool. */
  readonly tools?: Counts;
  /** Each service tier's own rates, or the factor by which it multiplies the others. */
  readonly tiers?: Readonly<Record<string, TokenRates | number>>;
  /** The prices of other models that the provider may call in the course of a request. */
  readonly models?: Readonly<Record<string, Price>>;
  /** True if the cost that a response states is used instead of these rates. */
  readonly trustsStatedCost?: boolean;
  /** True for a configured price that has no ordinary rates, and only adds others to the list price. */
  readonly extendsList?: boolean;
  /** For a service tier's price, the standard price that it was derived from. */
  readonly standard?: Price;
}

/** Looks up a name that a provider or a client chose, which could be one such as `constructor`. */
export function entryOf<T>(table: Readonly<Record<string, T>> | undefined, name: string): T | undefined {
  return table !== undefined && Object.hasOwn(table, name) ? table[name] : undefined;
}

/** Returns the price at a service tier, or at several joined by `+`. A tier with no rate is listed and ignored. */
export function atTier(given: Price, tier: string): { price: Price; unknownTiers: string[] } {
  const standard = given.standard ?? given;
  const unknownTiers: string[] = [];
  let rates: TokenRates | undefined;
  let factor = 1;
  for (const name of tier.split('+')) {
    const found = entryOf(standard.tiers, name);
    if (typeof found === 'number') factor *= found;
    // Two full sets of rates cannot be combined.
    else if (found !== undefined && rates === undefined) rates = found;
    else unknownTiers.push(name);
  }
  if (rates === undefined && factor === 1) return { price: standard, unknownTiers };
  const { media, cacheWriteTtl, reasoning, unknown } = rates ?? standard;
  const price = { ...standard, ...rates, media, cacheWriteTtl, reasoning, unknown };
  return { price: { ...scalePrice(price, factor), standard }, unknownTiers };
}

/** Multiplies every rate except those of hosted tools, which cost the same in every tier and in a batch. */
export function scalePrice(price: Price, factor: number): Price {
  if (factor === 1) return price;
  const one = (rate: number): number => Number((rate * factor).toPrecision(15));
  const all = (rates: Readonly<Partial<Counts>> | undefined): Counts | undefined =>
    rates &&
    Object.fromEntries(
      Object.entries(rates).flatMap(([name, rate]) => (rate === undefined ? [] : [[name, one(rate)]])),
    );
  const scale = <T extends Rates>(rates: T): T => ({
    ...rates,
    input: one(rates.input),
    output: rates.output && one(rates.output),
    reasoning: rates.reasoning && one(rates.reasoning),
    cacheRead: one(rates.cacheRead),
    cacheWrite: one(rates.cacheWrite),
    cacheWriteHour: one(rates.cacheWriteHour),
    cacheWriteTtl: all(rates.cacheWriteTtl),
    request: one(rates.request),
    media: all(rates.media),
  });
  return { ...scale(price), longContext: price.longContext.map(scale), units: all(price.units) };
}

/** Where a tier lacks a rate for output or for long prompts, the nearest rate stands in and is marked as unknown. */
export function completeTier(standard: TokenRates, given: TokenRates): TokenRates {
  const { longContext, ...own } = given;
  const rates: Rates =
    own.output === undefined ? { ...own, output: standard.output, unknown: [...(own.unknown ?? []), 'output'] } : own;
  if (longContext.length > 0) return { ...rates, longContext };
  const unknown = [...(rates.unknown ?? []), 'long_context' as const];
  const standIns = standard.longContext.map(({ above, ...long }) => ({
    // A premium tier costs at least what the standard one does.
    ...(rates.input >= standard.input && long.input > rates.input ? long : rates),
    above,
    unknown,
  }));
  return { ...rates, longContext: standIns };
}
