import assert from 'node:assert/strict';
import { GatewayError, type Usage } from '@sluice/core';
import { json } from './input';

/** Throws again whatever the gateway would answer with a 500. */
export function refusal(thrown: unknown): GatewayError {
  if (thrown instanceof GatewayError && thrown.kind !== 'gateway') return thrown;
  throw (thrown as Error).cause ?? thrown;
}

export function checkUsage(usage: Usage | undefined) {
  assert(usage !== undefined, 'a success has no usage');
  const counts = [usage.input, usage.cacheRead, usage.cacheWrite, usage.output, usage.reasoning];
  assert(
    counts.every((count) => Number.isInteger(count) && count >= 0),
    `usage is not counts: ${json(usage)}`,
  );
}
