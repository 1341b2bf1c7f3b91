import { STATUS_CODES, maxHeaderSize } from 'node:http';
import type { Duplex } from 'node:stream';
import { GatewayError, formatSize, invalidRequest, newRequestId } from '@sluice/core';
import { errorBody } from '@sluice/dialects';
import type { FastifyReply } from 'fastify';
import type { Adapter } from './adapters';
import { errorHeaders } from './headers';

/** The error behind each reply that failed, for its log line. */
export const failures = new WeakMap<FastifyReply, GatewayError>();

/** Connections with an upload under way, which may outlast Node's limit for a request and has deadlines of its own. */
export const uploading = new WeakSet<Duplex>();

/** Answers a request that Fastify holds with an error in OpenAI's shape, or Anthropic's for its clients. */
export function refuseRequest(reply: FastifyReply, given: GatewayError, adapter?: Adapter): void {
  const { headers, url } = reply.request;
  const dialect =
    headers['anthropic-version'] !== undefined || /^(?:\/v1)*\/messages\b/.test(url) ? 'messages' : 'chat';
  // The admin API is ours alone.
  const error = adapter === undefined || url.startsWith('/admin/') ? given : adapter.restate(given, dialect);
  failures.set(reply, error);
  const [name, value] = errorHeaders(error, 0);
  if (name !== undefined) reply.header(name, value);
  const body = errorBody(error, dialect, reply.getHeader('x-request-id')?.toString());
  void reply.code(error.status).type('application/json').send(body);
}

/** Answers a connection on which Node could not read a request at all. */
export function refuseConnection(cause: Error & { code?: string; reason?: string }, socket: Duplex): void {
  if (cause.code === 'ERR_HTTP_REQUEST_TIMEOUT' && uploading.has(socket)) return;
  // Bytes written into the middle of an answer would corrupt it.
  const answering = (socket as { _httpMessage?: { headersSent: boolean } })._httpMessage?.headersSent;
  if (socket.writable && cause.code !== 'ECONNRESET' && !answering) {
    const error = unreadable(cause);
    const body = errorBody(error);
    socket.write(
      `HTTP/1.1 ${error.status} ${STATUS_CODES[error.status]}\r\nconnection: close\r\nx-request-id: ${newRequestId(Date.now())}\r\n` +
        `content-type: application/json\r\ncontent-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`,
    );
  }
  socket.destroy();
}

function unreadable({ code, reason }: { code?: string; reason?: string }): GatewayError {
  if (code === 'ERR_HTTP_REQUEST_TIMEOUT') {
    const message = 'The request did not arrive in time.';
    return new GatewayError({ kind: 'request', status: 408, code: 'receive_timeout', message });
  }
  if (code === 'HPE_HEADER_OVERFLOW') {
    const message = `The request's headers are larger than the limit of ${formatSize(maxHeaderSize)}.`;
    return new GatewayError({ kind: 'request', status: 431, code: 'headers_too_large', message });
  }
  return invalidRequest('invalid_http', `The request is not valid HTTP/1.1: ${reason ?? code}.`);
}
