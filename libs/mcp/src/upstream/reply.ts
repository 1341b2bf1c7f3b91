import { GatewayError, type FailureKind } from '@sluice/core';
import type { Json } from '../protocol/json';
import type { Message } from '../protocol/message';

/** How a server ended a request. */
export interface Reply {
  readonly status: number;
  /** The JSON-RPC response. Absent if the server accepted a notification, or refused with HTTP alone. */
  readonly message?: Message;
  /** The `id` line of the event that had the response. */
  readonly fields?: string;
  readonly sessionId?: string;
  readonly retryAfterMs?: number;
}

/** The statuses that are about the client's message or session, and so are passed on to the client. */
const ABOUT_THE_MESSAGE = [400, 405, 406, 409, 413, 415, 422];

/** The codes of a server that has read the request, and may have run it, whatever its status and its text say. */
const FROM_A_HANDLER = [-32002, -32601, -32602, -32603];

export function replyWith(message: Message, status = 200): Reply {
  return { status, message };
}

/** Returns the error for a reply that is not a success. `relayedBody` is the server's own response, for the client. */
export function failureOf(server: string, reply: Reply, relayedBody?: string): GatewayError {
  const { status, retryAfterMs } = reply;
  const code = reply.message?.errorCode;
  const what = typeof code === 'number' ? `the error ${code}` : `status ${status}`;
  const message = `The MCP server "${server}" responded with ${what}.`;
  const isRelayed = status < 500 && (relayedBody !== undefined || status === 429 || ABOUT_THE_MESSAGE.includes(status));
  const kind: FailureKind = status === 429 ? 'rate_limit' : isRelayed && code !== -32603 ? 'request' : 'provider';
  return new GatewayError({
    kind,
    status: isRelayed ? status : 502,
    code: 'mcp_error',
    message,
    relayedBody,
    retryAfterMs,
  });
}

/** Returns the result of a request that the gateway made for itself, or throws. */
export function resultOf(server: string, reply: Reply): Json {
  const result = reply.status < 300 ? reply.message?.result : undefined;
  if (result?.type === 'object') return result;
  const { message, retryAfterMs } = failureOf(server, reply);
  throw new GatewayError({ kind: 'provider', status: 502, code: 'mcp_error', message, retryAfterMs });
}

/** True if the server no longer knows the session. The revisions ask for a 404, and many servers give a 400. */
export function isSessionLost({ status, message }: Reply): boolean {
  if (status < 400 || FROM_A_HANDLER.includes(message?.errorCode as number)) return false;
  return status === 404 || (status === 400 && /session|not initialized/i.test(message?.error?.toString() ?? 'session'));
}
