import type { GatewayError } from '@sluice/core';
import type { ResponseContext } from '../client-request';
import { failedFinish } from '../errors/response-errors';
import { readErrorReport } from '../errors/error-report';
import { isObject, type JsonObject } from '../json/json-value';

/** Finish reasons that report a failure: OpenRouter's and Mistral's, DeepSeek's, Z.ai's and vLLM's. */
const FAILED_FINISHES = new Set(['error', 'insufficient_system_resource', 'network_error', 'abort']);

/** `sensitive` is Z.ai's finish reason for filtered content. */
const FILTERED_FINISHES = new Set(['content_filter', 'sensitive']);

/** Returns a choice's finish reason. Some servers send an empty string where OpenAI sends null. */
export function finishReason(choice: JsonObject): string | undefined {
  return typeof choice.finish_reason === 'string' && choice.finish_reason !== '' ? choice.finish_reason : undefined;
}

/** Returns the error that a choice reports, if any. */
export function choiceFailure(choice: JsonObject, context: ResponseContext): GatewayError | undefined {
  const report = choice.error === undefined ? undefined : readErrorReport({ error: choice.error });
  if (report !== undefined) return context.classifyError(report);
  const reason = finishReason(choice);
  if (reason === undefined || !FAILED_FINISHES.has(reason)) return undefined;
  return failedFinish(reason);
}

export function isFiltered(choice: JsonObject): boolean {
  return FILTERED_FINISHES.has(finishReason(choice) ?? '');
}

/**
 * Returns true for the fields of a message that are not output. All other fields count as output, including future
 * ones.
 */
export function isLabel(name: string): boolean {
  return name === 'role' || name === 'name';
}

/** Returns the approximate number of characters of output in a delta. */
export function contentLength(message: unknown): number {
  if (!isObject(message)) return 0;
  let length = 0;
  for (const name in message) {
    const value = message[name];
    if (isLabel(name)) continue;
    if (typeof value === 'string') length += value.length;
    else if (typeof value === 'object' && value !== null && Object.keys(value).length > 0) {
      length += JSON.stringify(value).length;
    }
  }
  return length;
}
