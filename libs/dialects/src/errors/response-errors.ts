import { GatewayError, malformedResponse, type ByteList } from '@sluice/core';

export function filteredResponse(what = 'withheld the response'): GatewayError {
  const message = `The provider's content filter ${what}.`;
  return new GatewayError({ kind: 'content_filter', status: 400, code: 'content_filter', message });
}

/** Returns the error for a response whose finish reason reports a failure. */
export function failedFinish(reason: string): GatewayError {
  return malformedResponse(`ended with the finish reason "${reason.slice(0, 64)}"`, 'provider_error');
}

/**
 * Returns the error for model output that cannot be used. A prompt can cause such output, so the error does not count
 * against the target's health.
 */
export function unusableOutput(problem: string): GatewayError {
  const message = `The provider's response ${problem}.`;
  return new GatewayError({
    kind: 'provider',
    status: 502,
    code: 'invalid_provider_answer',
    message,
    inconclusive: true,
  });
}

export function unusableFinish(reason: string): GatewayError {
  return unusableOutput(`ended with the finish reason "${reason.slice(0, 64)}"`);
}

/** Returns the error for a stream that ended early. Text outside any event, with no content, means that it was no stream. */
export function unfinishedStream(sawStrayText: boolean, contentEvents: number): GatewayError {
  return sawStrayText && contentEvents === 0
    ? malformedResponse('is not an event stream')
    : malformedResponse('ended before it was complete', 'stream_incomplete');
}

export function bodyNotAnObject({ length }: ByteList): GatewayError {
  return malformedResponse(length === 0 ? 'is empty' : 'is not a JSON object');
}

export function eventNotAnObject(): GatewayError {
  return malformedResponse('has an event that is not a JSON object');
}
