import type { ByteList } from '@sluice/core';
import type { ParsedResponse, TenantMemory } from '../client-request';
import type { ErrorReport } from '../errors/error-report';
import { readerFor } from '../reader-for';
import type { ResponseFormat } from '../response-format';
import { PARSE_LIMIT, SCAN_LIMIT, isHeavy } from './body-weight';
import { detachedContext, type ContextFacts, type Effect } from './detached-context';

const MAX_EMBEDDINGS_BYTES = 4 * 2 ** 20;

/** A response that has been read on another thread. */
export type DetachedResponse = ParsedResponse & {
  readonly effects: readonly Effect[];
  /** The error that the response reports. Its classification replaces `failure`. */
  readonly report: ErrorReport | undefined;
};

/** Returns true if reading this response would hold the event loop for too long. */
export function isHeavyResponse(body: ByteList, format: ResponseFormat): boolean {
  const { type } = format;
  // A response in the Responses dialect repeats most of its request.
  if (type === 'translated' && 'echo' in format.encoder && format.encoder.echo.length > PARSE_LIMIT.bytes) return true;
  // A vector is skipped whole, and counting its numbers would cost more than all the rest of the request.
  if (type === 'embeddings') return body.length > MAX_EMBEDDINGS_BYTES;
  return isHeavy(body, type === 'chat' ? SCAN_LIMIT : PARSE_LIMIT);
}

/** Reads a non-streaming response for another thread. */
export function readDetached(
  body: ByteList,
  format: ResponseFormat,
  facts: ContextFacts,
  recall: TenantMemory['recall'],
): DetachedResponse {
  const { context, effects, reports } = detachedContext(facts, recall);
  const response = readerFor(format, context).readResponse(body);
  return { ...response, effects, report: response.failure && reports.get(response.failure) };
}
