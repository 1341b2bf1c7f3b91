import { formatUsd, type RequestRecord } from '@sluice/core';
import { errorHeaders } from '@sluice/http-server';
import { RATE_LIMIT_HEADERS } from '@sluice/limits';

/** Describes the attempt that produced the response, or else the attempt whose refusal the client gets, or the last one. */
export interface ServedBy {
  readonly provider: string;
  readonly model: string;
  readonly attempts: number;
  /** The request fields that were left out because the provider would refuse them, separated by commas. */
  readonly dropped: string | undefined;
  /** The cap on each choice that the gateway added, so that the response fits a budget. */
  readonly tokenCap: number | undefined;
  providerRequestId: string | undefined;
  /** The provider's headers that its dialect passes on, as alternating names and values. */
  relayed: string[] | undefined;
}

/** Returns the gateway's own response headers, as alternating names and values. */
export function responseHeaders(record: RequestRecord, servedBy: ServedBy | undefined): string[] {
  const headers = ['x-request-id', record.id];
  if (servedBy !== undefined) {
    headers.push('x-sluice-model', headerText(servedBy.model), 'x-sluice-provider', servedBy.provider);
    headers.push('x-sluice-attempts', `${servedBy.attempts}`);
    if (servedBy.providerRequestId !== undefined)
      headers.push('x-sluice-provider-request-id', servedBy.providerRequestId);
    if (servedBy.dropped !== undefined) headers.push('x-sluice-dropped', servedBy.dropped);
    if (servedBy.tokenCap !== undefined) headers.push('x-sluice-token-cap', `${servedBy.tokenCap}`);
  }
  if (record.cost !== undefined && !record.stream) headers.push('x-sluice-cost-usd', formatUsd(record.cost));
  const { error, details } = record;
  if (details?.cache !== undefined) headers.push('x-sluice-cache', details.cache);
  if (details?.cache_similarity !== undefined) headers.push('x-sluice-cache-similarity', `${details.cache_similarity}`);
  const applied = details?.guardrails?.filter(({ outcome }) => outcome !== 'recorded');
  if (applied?.length)
    headers.push('x-sluice-guardrails', applied.map(({ name, on, outcome }) => `${name};${on}=${outcome}`).join(', '));
  if (error?.refusedBy !== undefined)
    headers.push('x-sluice-refused-by', headerText(`${error.refusedBy.kind}:${error.refusedBy.name}`));
  const retry = error === undefined ? undefined : errorHeaders(error, record.attempts.length);
  if (retry !== undefined) headers.push(...retry);
  // Relayed headers go only with the provider's own body. The gateway's retry header replaces the provider's.
  const relayed = error === undefined || error.relayedBody !== undefined ? servedBy?.relayed : undefined;
  relayed?.forEach((name, i) => i % 2 === 0 && name !== retry?.[0] && headers.push(name, relayed[i + 1] as string));
  return headers;
}

/** Percent-encodes text that a header cannot carry. */
export function headerText(text: string): string {
  return /^[ -~]*$/.test(text) ? text : encodeURI(text.toWellFormed());
}

/** Every response header that a call can add, for CORS to expose to browsers. */
export const RESPONSE_HEADERS = [
  ...RATE_LIMIT_HEADERS,
  'age',
  'mcp-session-id',
  'request-id',
  'retry-after',
  'x-request-id',
  'x-should-retry',
  'x-sluice-attempts',
  'x-sluice-cache',
  'x-sluice-cache-similarity',
  'x-sluice-cost-usd',
  'x-sluice-dropped',
  'x-sluice-token-cap',
  'x-sluice-guardrails',
  'x-sluice-model',
  'x-sluice-provider',
  'x-sluice-provider-request-id',
  'x-sluice-refused-by',
  'x-sluice-token-count',
];
