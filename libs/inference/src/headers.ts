import type { IncomingHttpHeaders } from 'node:http';
import { header, formatUsd, type GatewayError, type RequestRecord } from '@sluice/core';

/** The attempt that answered, or the last that failed. */
export interface Served {
  readonly provider: string;
  readonly model: string;
  readonly attempts: number;
  readonly dropped: string | undefined;
  /** The cap on each choice that the gateway added, so that the response fits a budget. */
  readonly tokenCap: number | undefined;
  providerRequestId: string | undefined;
  /** The provider's headers that its dialect passes on, as names and values in turn. */
  relayed: string[] | undefined;
}

export function clientRequestId(headers: IncomingHttpHeaders): string | undefined {
  return header(headers, 'x-request-id') ?? header(headers, 'x-client-request-id');
}

/** Names and values in turn. */
export function answerHeaders(record: RequestRecord, served: Served | undefined): string[] {
  const headers = ['x-request-id', record.id];
  if (served !== undefined) {
    headers.push('x-sluice-model', headerText(served.model), 'x-sluice-provider', served.provider);
    headers.push('x-sluice-attempts', `${served.attempts}`);
    if (served.providerRequestId !== undefined) headers.push('x-sluice-provider-request-id', served.providerRequestId);
    if (served.dropped !== undefined) headers.push('x-sluice-dropped', served.dropped);
    if (served.tokenCap !== undefined) headers.push('x-sluice-token-cap', `${served.tokenCap}`);
  }
  if (record.cost !== undefined && !record.stream) headers.push('x-sluice-cost-usd', formatUsd(record.cost));
  const { error, details } = record;
  if (details?.cache !== undefined) headers.push('x-sluice-cache', details.cache);
  if (details?.cache_similarity !== undefined) headers.push('x-sluice-cache-similarity', `${details.cache_similarity}`);
  const applied = details?.guardrails?.filter(({ outcome }) => outcome !== 'recorded');
  if (applied?.length)
    headers.push('x-sluice-guardrails', applied.map(({ name, on, outcome }) => `${name};${on}=${outcome}`).join(', '));
  const own = error === undefined ? undefined : errorHeaders(error, record.attempts.length);
  if (own !== undefined) headers.push(...own);
  // They describe the provider's own answer, so they go only with that. Ours on retrying is the better informed.
  const relayed = error === undefined || error.relayedBody !== undefined ? served?.relayed : undefined;
  relayed?.forEach((name, i) => i % 2 === 0 && name !== own?.[0] && headers.push(name, relayed[i + 1] as string));
  return headers;
}

export function errorHeaders(error: GatewayError, attempts: number): string[] {
  if (error.status === 401) return ['www-authenticate', 'Bearer'];
  const wait =
    error.retryAfterMs === undefined ? [] : ['retry-after', `${Math.max(Math.ceil(error.retryAfterMs / 1000), 1)}`];
  if (error.final) return [...wait, 'x-should-retry', 'false'];
  // Overload passes, given more time than the gateway waits.
  if (wait.length > 0 || error.status === 529) return wait;
  // The SDKs retry any 5xx twice, which would multiply the attempts that were just made.
  const pointless =
    error.kind === 'misconfigured' || (attempts > 1 && (error.kind === 'provider' || error.kind === 'timeout'));
  return pointless ? ['x-should-retry', 'false'] : [];
}

export function headerText(text: string): string {
  return /^[ -~]*$/.test(text) ? text : encodeURI(text.toWellFormed());
}
