import type { InboundRequest } from '../inbound-request';
import type { ResponseWriter } from '../response-writer';
import type { ClientSocket } from './client-socket';

/** A request to open a WebSocket. Its handler must either accept it, or refuse it through `writer`. */
export interface Upgrade {
  readonly request: InboundRequest;
  /** Sends an HTTP response instead of the handshake, and closes the connection. */
  readonly writer: ResponseWriter;
  /**
   * Completes the handshake. Rejects with a `GatewayError`, which `writer` can still send, if the handshake is invalid,
   * if the replica is full or stopping, or if the client has left.
   */
  accept(options: AcceptOptions): Promise<ClientSocket>;
}

export interface AcceptOptions {
  /** A larger message closes the socket with the code 1009. */
  readonly maxMessageSize: number;
  /** Who shares the replica's sockets fairly with the other tenants. */
  readonly tenant?: string;
  /** The subprotocol to agree on, if the client has offered it. */
  readonly protocol?: string;
  /** Headers for the handshake's response, as alternating names and values. */
  readonly headers?: readonly string[];
}

export type UpgradeHandler = (upgrade: Upgrade) => void;
