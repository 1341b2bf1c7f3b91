import { estimateTokens, estimatedUsage, malformedResponse, type ByteList } from '@sluice/core';
import type { AttemptContext, ParsedResponse } from '../client-request';
import type { Destination } from '../destination';
import { readJsonResponse } from '../passthrough/passthrough-response';
import { responseKeys } from './references';
import { readResponsesUsage } from './responses-usage';

export const COMPACT_CALL = { method: 'POST', path: '/responses/compact' } as const;

/** Only OpenAI's own API is known to have the route. Other servers that speak Responses are asked for a summary. */
export function canCompact({ dialects, rules }: Destination): boolean {
  return dialects.includes('responses') && rules.openaiFields;
}

/** Checks a provider's compaction and reads its usage. The client gets the same bytes. */
export function readCompaction(body: ByteList, inputTokens: number, context: AttemptContext): ParsedResponse {
  return readJsonResponse(body, context, (response) => {
    if (!Array.isArray(response.output) || response.output.length === 0) throw malformedResponse('has no output');
    for (const key of responseKeys(response)) context.issued(key);
    return readResponsesUsage(response) ?? estimatedUsage(inputTokens, estimateTokens(body.length));
  });
}
