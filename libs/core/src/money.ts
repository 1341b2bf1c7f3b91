import { NO_USAGE, totalInput, type MediaTokens, type Unit, type Usage } from './usage';

/** A whole number of billionths of a dollar. */
export type NanoUsd = number;

/** Whole trillionths of a dollar per token, which holds a price per million tokens to six decimals. */
export interface Rates {
  readonly input: number;
  /** An embedding model needs none. */
  readonly output: number | undefined;
  /** Absent if it costs what other output does. */
  readonly reasoning: number | undefined;
  readonly cacheRead: number;
  readonly cacheWrite: number;
  readonly cacheWriteHour: number;
  /** For the request itself. */
  readonly request: number;
  readonly media?: MediaTokens;
}

export interface Price extends Rates {
  /** Where it came from. It changes whenever a rate can have. */
  readonly version: string;
  /** Least first. The last whose `above` the input exceeds applies to the whole request. */
  readonly longContext: readonly (Rates & { readonly above: number })[];
  /** Trillionths of a dollar for each. Where one applies, tokens are not charged. */
  readonly units?: Readonly<Partial<Record<Unit, number>>>;
  /** It has no rates for tokens. */
  readonly tokenless?: boolean;
  /** What work in a batch costs, as a share of the rest. */
  readonly batchFactor?: number;
}

export function toNanoUsd(usd: number): NanoUsd {
  return Math.round(usd * 1e9);
}

export function toRate(usdPerMillionTokens: number): number {
  return Math.round(usdPerMillionTokens * 1e6);
}

/** `undefined` if something was used that has no price. */
export function costOf(usage: Usage, price: Price | undefined): NanoUsd | undefined {
  if (price === undefined) return undefined;
  const byUnit = usage.units && price.units?.[usage.units.name];
  if (byUnit !== undefined) return Math.round((price.request + byUnit * (usage.units?.count ?? 0)) / 1000);
  if (price.tokenless) return price.units === undefined ? Math.round(price.request / 1000) : undefined;
  const rates = price.longContext.findLast(({ above }) => totalInput(usage) > above) ?? price;
  if (rates.output === undefined && usage.output + usage.reasoning > 0) return undefined;
  const { cacheWriteHour = 0 } = usage;
  const picoUsd =
    rates.request +
    usage.input * rates.input +
    usage.cacheRead * rates.cacheRead +
    (usage.cacheWrite - cacheWriteHour) * rates.cacheWrite +
    cacheWriteHour * rates.cacheWriteHour +
    usage.output * (rates.output ?? 0) +
    usage.reasoning * (rates.reasoning ?? rates.output ?? 0);
  return Math.round((usage.media === undefined ? picoUsd : picoUsd + mediaSurcharge(usage.media, rates)) / 1000);
}

function mediaSurcharge(used: MediaTokens, { media, input, output = 0 }: Rates): number {
  const above = (name: keyof MediaTokens, base: number): number => (used[name] ?? 0) * ((media?.[name] ?? base) - base);
  return above('imageInput', input) + above('audioInput', input) + above('imageOutput', output);
}

/** Tokens are guessed only so that there is something to charge, which a price by the unit does not need. */
export function billedUsage(usage: Usage, price: Price | undefined): Usage {
  const { units } = usage;
  if (units === undefined || !usage.estimated || price?.units?.[units.name] === undefined) return usage;
  return { ...NO_USAGE, units, estimated: units.guessed ?? false };
}

/** Plain decimal dollars, with no exponent and no trailing zeros. */
export function formatUsd(cost: NanoUsd): string {
  let fraction = cost % 1e9;
  const dollars = (cost - fraction) / 1e9;
  if (fraction === 0) return `${dollars}`;
  let digits = 9;
  for (; fraction % 10 === 0; digits--) fraction /= 10;
  return `${dollars}.${`${fraction}`.padStart(digits, '0')}`;
}
