import type { Counter, Reading } from './counters/counter';

const NAMES = {
  requests: ['x-ratelimit-limit-requests', 'x-ratelimit-remaining-requests', 'x-ratelimit-reset-requests'],
  tokens: ['x-ratelimit-limit-tokens', 'x-ratelimit-remaining-tokens', 'x-ratelimit-reset-tokens'],
} as const;

export const RATE_LIMIT_HEADERS: readonly string[] = Object.values(NAMES).flat();

/**
 * Returns OpenAI's rate limit headers as alternating names and values. Where several limits count the same unit, the
 * headers describe the one with the least remaining.
 */
export function rateLimitHeaders(counters: readonly Counter[], readings: readonly Reading[]): string[] {
  const headers: string[] = [];
  addTightest(headers, 'requests', counters, readings);
  addTightest(headers, 'tokens', counters, readings);
  return headers;
}

function addTightest(
  headers: string[],
  unit: keyof typeof NAMES,
  counters: readonly Counter[],
  readings: readonly Reading[],
): void {
  let tightest = -1;
  let least = Infinity;
  for (let i = 0; i < counters.length; i++) {
    const counter = counters[i] as Counter;
    const left = Math.max(counter.limit - (readings[i] as Reading).used, 0);
    if (counter.kind !== 'window' || counter.unit !== unit || left >= least) continue;
    tightest = i;
    least = left;
  }
  if (tightest === -1) return;
  const names = NAMES[unit];
  const reset = Math.ceil((readings[tightest] as Reading).resetMs / 1000);
  headers.push(names[0], `${counters[tightest]?.limit}`, names[1], `${least}`, names[2], `${reset}s`);
}
