import { STATUS_CODES, maxHeaderSize, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { GatewayError, formatSize, invalidRequest, newRequestId } from '@sluice/core';
import { CLIENT_DIALECTS } from '@sluice/dialects';

export const RECEIVE_TIMEOUT = new GatewayError({
  kind: 'request',
  status: 408,
  code: 'receive_timeout',
  message: 'The request did not arrive in time.',
});

export const HEADERS_TOO_LARGE = new GatewayError({
  kind: 'request',
  status: 431,
  code: 'headers_too_large',
  message: `The request's headers are larger than the limit of ${formatSize(maxHeaderSize)}.`,
});

/** Connections with an upload under way. An upload has deadlines of its own, and may outlast Node's request timeout. */
export const uploadingSockets = new WeakSet<Duplex>();

const openResponses = new WeakMap<Duplex, Set<ServerResponse>>();

/** Call this for a response that may be written in several steps, so that no error is written into the middle of it. */
export function trackResponse(response: ServerResponse): void {
  const { socket } = response.req;
  const responses = openResponses.get(socket) ?? new Set();
  openResponses.set(socket, responses.add(response));
  response.on('close', () => responses.delete(response));
}

/** Responds on a connection where Node could not read a request at all, and closes the connection. */
export function refuseConnection(cause: Error & { code?: string; reason?: string }, socket: Duplex): void {
  if (cause.code === 'ERR_HTTP_REQUEST_TIMEOUT' && uploadingSockets.has(socket)) return;
  // Bytes written into the middle of a response would corrupt it.
  const isResponding = [...(openResponses.get(socket) ?? [])].some(({ headersSent }) => headersSent);
  if (socket.writable && cause.code !== 'ECONNRESET' && !isResponding) {
    const error = unreadable(cause);
    const body = CLIENT_DIALECTS.chat.errorBody(error);
    socket.write(
      `HTTP/1.1 ${error.status} ${STATUS_CODES[error.status]}\r\nconnection: close\r\nx-request-id: ${newRequestId(Date.now())}\r\n` +
        `content-type: application/json\r\ncontent-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`,
    );
  }
  socket.destroy();
}

function unreadable({ code, reason }: { code?: string; reason?: string }): GatewayError {
  if (code === 'ERR_HTTP_REQUEST_TIMEOUT') return RECEIVE_TIMEOUT;
  if (code === 'HPE_HEADER_OVERFLOW') return HEADERS_TOO_LARGE;
  return invalidRequest('invalid_http', `The request is not valid HTTP/1.1: ${reason ?? code}.`);
}
