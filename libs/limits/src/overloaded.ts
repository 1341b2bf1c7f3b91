import { GatewayError } from '@sluice/core';

/** The replica is full. `limit` completes the sentence "The gateway is at its limit of ...". */
export function overloaded(limit: string): GatewayError {
  return refusal(`The gateway is at its limit of ${limit}.`);
}

/** The replica has room, but the tenant has used its fair share and the rest is kept for other tenants. */
export function overTenantShare(limit: string): GatewayError {
  return refusal(`This key or its team is using its whole share of the gateway's ${limit}.`);
}

function refusal(cause: string): GatewayError {
  const message = `${cause} Try again shortly.`;
  return new GatewayError({ kind: 'gateway', status: 503, code: 'overloaded', message, retryAfterMs: 1000 });
}
