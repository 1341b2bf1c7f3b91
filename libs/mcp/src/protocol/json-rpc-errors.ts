import { GatewayError } from '@sluice/core';
import { toLatin1 } from '@sluice/dialects';
import type { ErrorFormat } from '@sluice/inference';

/** JSON-RPC's and MCP's codes for the gateway's errors. Any other has a code from the range that is left to servers. */
const CODES: Readonly<Record<string, number>> = {
  invalid_json: -32700,
  invalid_message: -32600,
  method_not_found: -32601,
  invalid_params: -32602,
  internal_error: -32603,
  header_mismatch: -32020,
  unsupported_protocol_version: -32022,
};
const OTHER = -32000;

/** Writes one request's errors as JSON-RPC responses. */
export class JsonRpcErrors implements ErrorFormat {
  /** The JSON text of the request's id, once that is known. */
  id = 'null';
  /** What the error's `data` has besides the gateway's own code. */
  data: object | undefined = undefined;
  /** The `id` field of the event that carries a server's own error. */
  eventFields = '';

  errorBody(error: GatewayError, requestId: string): string {
    if (error.relayedBody !== undefined) return error.relayedBody;
    const data = { ...this.data, code: error.code, request_id: requestId };
    const body = { code: CODES[error.code] ?? OTHER, message: error.clientMessage, data };
    return `{"jsonrpc":"2.0","id":${this.id},"error":${JSON.stringify(body)}}`;
  }

  /** A request that its client has cancelled gets no response, and neither does a stream that no request opened. */
  errorEvent(error: GatewayError, requestId: string): string {
    if (error.kind === 'cancelled' || this.id === 'null') return '';
    return toEvent(toLatin1(this.errorBody(error, requestId)), this.eventFields);
  }
}

/** In JSON, a line break can only be white space. */
export function toEvent(json: string, fields: string): string {
  return `event: message\n${fields}data: ${json.replace(/[\r\n]/g, ' ')}\n\n`;
}

export function requestError(status: number, code: string, message: string): GatewayError {
  return new GatewayError({ kind: 'request', status, code, message });
}
