import type { Schemas } from '../api/client';

export const SKIPS: Readonly<Record<Schemas['SkipView']['reason'], string>> = {
  breaker_open: 'Its breaker was open, after failures in a row.',
  resting: 'Its provider had asked for a pause.',
  unsuited: 'It could not take this request.',
  quota_reached: "It was at its provider's quota.",
  budget_reserved: 'Other requests had reserved the budget that it needed.',
  attempts_spent: 'No attempts were left.',
};

/** By an attempt's outcome. */
export const FAILURES = new Map([
  ['request', 'The provider refused the request'],
  ['context_overflow', 'The prompt did not fit'],
  ['content_filter', "The provider's filter refused it"],
  ['not_found', 'The provider does not know the model'],
  ['misconfigured', "The gateway's key or URL for it is wrong"],
  ['rate_limit', 'The provider was at a rate limit'],
  ['provider', 'The provider failed'],
  ['timeout', 'It took too long'],
  ['gateway', 'The gateway gave it up'],
  ['cancelled', 'The client left'],
]);
