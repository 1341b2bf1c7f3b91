import { malformedResponse } from '@sluice/core';
import type { ResponseContext } from '../client-request';
import { failedFinish } from '../errors/response-errors';
import { readErrorReport } from '../errors/error-report';
import { objectOf, textOf, type JsonObject } from '../json/json-value';
import type { Finish } from '../neutral/reply';

const TERMINAL = /^response\.(completed|incomplete|failed)$/;

/** Returns the response in an event that ends a stream, with the status that the event's type implies. */
export function finalResponse(type: string, event: JsonObject): JsonObject | undefined {
  const status = TERMINAL.exec(type)?.[1];
  if (status === undefined) return undefined;
  const response = objectOf(event.response);
  return status === 'completed' ? { output: [], ...response } : { output: [], ...response, status };
}

/** Returns how a response ended. Throws if the response failed or is invalid. */
export function finishOf(response: JsonObject, context: ResponseContext): Finish {
  const report = readErrorReport({ error: response.error });
  if (report !== undefined) throw context.classifyError(report);
  if (!Array.isArray(response.output)) throw malformedResponse('has no output');
  const status = textOf(response.status) || 'completed';
  if (status === 'completed') return 'stop';
  if (status !== 'incomplete') throw failedFinish(status);
  return objectOf(response.incomplete_details).reason === 'content_filter' ? 'content_filter' : 'length';
}
