import type { FastifyReply } from 'fastify';
import { GatewayError } from '@sluice/core';
import { dialectOfRequest, type ClientDialect } from '@sluice/dialects';

/** Makes errors look like those of another gateway, for clients that were written against it. */
export interface ErrorAdapter {
  /** Returns the same failure in the form that the client expects. */
  reformat(error: GatewayError, dialect: ClientDialect): GatewayError;
  /** Returns the error for a path that has no route, or `undefined` for the usual one. */
  unrouted(method: string, path: string): GatewayError | undefined;
}

/** The error behind each failed Fastify reply, for its log line. */
export const replyErrors = new WeakMap<FastifyReply, GatewayError>();

/** Responds to a request that Fastify is handling with an error in the dialect that the client appears to speak. */
export function refuseRequest(reply: FastifyReply, given: GatewayError, adapter?: ErrorAdapter): void {
  const { headers, url } = reply.request;
  const dialect = dialectOfRequest(url, headers);
  // No other gateway has this admin API, so its errors are never adapted.
  const error = adapter === undefined || url.startsWith('/admin/') ? given : adapter.reformat(given, dialect);
  const body = dialect.errorBody(error, reply.getHeader('x-request-id')?.toString());
  if (dialect.errorHeader !== undefined) reply.header(...dialect.errorHeader(error));
  refuseWithBody(reply, error, 'application/json', body);
}

/** Responds with an error whose body the caller has written, for a protocol that has its own form of errors. */
export function refuseWithBody(reply: FastifyReply, error: GatewayError, type: string, body: string): void {
  replyErrors.set(reply, error);
  const [name, value] = errorHeaders(error, 0);
  if (name !== undefined) reply.header(name, value);
  void reply.code(error.status).type(type).send(body);
}

/** Returns the headers that tell a client whether and when to retry, as alternating names and values. */
export function errorHeaders(error: GatewayError, attempts: number): string[] {
  if (error.status === 401) return ['www-authenticate', 'Bearer'];
  const wait =
    error.retryAfterMs === undefined ? [] : ['retry-after', `${Math.max(Math.ceil(error.retryAfterMs / 1000), 1)}`];
  if (error.final) return [...wait, 'x-should-retry', 'false'];
  // An overloaded provider may recover after longer than the gateway waits, so the client should retry.
  if (wait.length > 0 || error.status === 529) return wait;
  // The SDKs retry any 5xx twice, which would multiply the attempts that were just made.
  const isRetryFutile =
    error.kind === 'misconfigured' || (attempts > 1 && (error.kind === 'provider' || error.kind === 'timeout'));
  return isRetryFutile ? ['x-should-retry', 'false'] : [];
}
