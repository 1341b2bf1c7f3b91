export const NONE = '–';

type Maybe = number | null | undefined;

const integer = new Intl.NumberFormat('en-US');
const short = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });
const dollars = (options: Intl.NumberFormatOptions): Intl.NumberFormat =>
  new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD', ...options });
const cents = dollars({});
const subCent = dollars({ maximumSignificantDigits: 2 });
const threeDecimals = dollars({ maximumFractionDigits: 3 });
const sixDecimals = dollars({ minimumFractionDigits: 6 });
const exact = dollars({ maximumFractionDigits: 9 });
const padded = dollars({ minimumFractionDigits: 6, maximumFractionDigits: 9 });

export function count(value: Maybe): string {
  return value == null ? NONE : integer.format(value);
}

export function compact(value: Maybe): string {
  return value == null ? NONE : short.format(value);
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/** Formats a dollar amount. A non-zero amount never rounds to zero, and an unknown amount is never shown as zero. */
export function usd(value: Maybe): string {
  if (value == null) return NONE;
  const size = Math.abs(value);
  return (size === 0 || size >= 0.1 ? cents : size < 0.01 ? subCent : threeDecimals).format(value);
}

/** Formats a change to an amount, with its sign. */
export function signedUsd(value: number): string {
  return value > 0 ? `+${usd(value)}` : usd(value);
}

/** Formats one request's cost with six decimals, so that costs line up in a column. */
export function smallUsd(value: Maybe): string {
  return value == null || (value > 0 && value < 1e-6) ? usd(value) : sixDecimals.format(value);
}

export function exactUsd(value: Maybe, inColumn = false): string {
  return value == null ? NONE : (inColumn ? padded : exact).format(value);
}

export function duration(ms: Maybe): string {
  if (ms == null) return NONE;
  if (ms >= 999.5) return `${Number((ms / 1000).toFixed(ms < 10_000 ? 2 : 1))} s`;
  return `${ms < 10 ? Number(ms.toFixed(1)) : Math.round(ms)} ms`;
}

export function percent(part: number, all: number): string {
  if (all === 0) return NONE;
  const share = (100 * part) / all;
  return share > 0 && share < 0.1 ? '<0.1%' : `${Number(share.toFixed(1))}%`;
}
