import type { Schemas } from '../api/client';

export const SKIPS: Readonly<Record<Schemas['SkipView']['reason'], string>> = {
  drained: 'An admin had drained the target.',
  breaker_open: 'Its breaker was open, after failures in a row.',
  resting: 'The target was in cooldown because its provider had asked for a pause.',
  unsuited: 'The target does not support this request.',
  quota_reached: 'The target had reached its quota.',
  budget_reserved: 'Other requests had reserved the budget that it needed.',
  attempts_spent: 'No attempts were left.',
};

/** The description of each failed attempt outcome. */
export const FAILURES = new Map([
  ['request', 'The provider refused the request'],
  ['context_overflow', 'The prompt did not fit'],
  ['content_filter', "The provider's filter refused it"],
  ['not_found', 'The provider does not know the model'],
  ['misconfigured', "The gateway's key or URL for it is wrong"],
  ['rate_limit', 'The provider was at a rate limit'],
  ['provider', 'The provider failed'],
  ['timeout', 'The attempt timed out'],
  ['gateway', 'The gateway abandoned the attempt'],
  ['cancelled', 'The client disconnected'],
]);

/** The descriptions that differ for a call to an MCP server. */
export const MCP_FAILURES = new Map([
  ['request', 'The server or its tool reported an error'],
  ['content_filter', 'A guardrail refused it'],
  ['misconfigured', "The gateway's credentials or URL for the server are wrong"],
  ['rate_limit', 'The server was at a rate limit'],
  ['provider', 'The server failed'],
  ['cancelled', 'The client cancelled or disconnected'],
]);
