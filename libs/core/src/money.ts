/** A whole number of billionths of a dollar. */
export type NanoUsd = number;

export function toNanoUsd(usd: number): NanoUsd {
  return Math.round(usd * 1e9);
}

/** Converts a price to a rate, which is in whole trillionths of a dollar for one token or other unit. */
export function toRate(usdPerMillionTokens: number): number {
  return Math.round(usdPerMillionTokens * 1e6);
}

/** Formats a cost as plain decimal dollars, with no exponent and no trailing zeros. */
export function formatUsd(cost: NanoUsd): string {
  if (cost < 0) return `-${formatUsd(-cost)}`;
  let fraction = cost % 1e9;
  const dollars = (cost - fraction) / 1e9;
  if (fraction === 0) return `${dollars}`;
  let digits = 9;
  for (; fraction % 10 === 0; digits--) fraction /= 10;
  return `${dollars}.${`${fraction}`.padStart(digits, '0')}`;
}
