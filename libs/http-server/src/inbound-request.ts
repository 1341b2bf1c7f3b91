import type { Readable } from 'node:stream';
import {
  ByteList,
  GatewayError,
  header,
  type BodySizeLimit,
  type ByteBudget,
  type RequestHead,
  type RequestHeaders,
} from '@sluice/core';

export interface BodyLimits {
  readonly maxBodySize: number;
}

/** A request body that is being read into memory. */
export interface PendingBody {
  /** True if the body did not arrive with the headers, so that some of the elapsed time was the client's. */
  readonly waited: boolean;
  /** True until reading starts. Until then the delay is the gateway's, and not the client's. */
  readonly isQueued: boolean;
  /** Starts reading when `start` resolves. Call it once. */
  read(start: Promise<void>): Promise<ByteList>;
  /** Makes `read` reject with `error`. */
  abort(error: GatewayError): void;
}

/** A request from any transport. Its body is read at most once, with either `openBody` or `streamBody`. */
export interface InboundRequest extends RequestHead {
  /** When the request arrived, on the `performance.now()` clock. */
  readonly startedAt: number;
  /** The value of the `:id` parameter in the route's path, or an empty string. */
  readonly pathId: string;
  /** The model that the URL names, if any. This model takes precedence over the model in the body. */
  readonly pathModel: string | undefined;
  /** Prepares to read the whole body. Throws if the headers alone rule it out, so that the client need not send it. */
  openBody(limits: BodyLimits, budget: ByteBudget, ceiling: BodySizeLimit | undefined): PendingBody;
  /**
   * Returns the body as a stream, for uploads. The calling code enforces size and time limits until it calls `release`.
   */
  streamBody(): { readonly stream: Readable; release(): void };
}

/** Returns the id that the client gave its own request, which the log and the ledger keep beside the gateway's. */
export function clientRequestId(headers: RequestHeaders): string | undefined {
  return header(headers, 'x-request-id') ?? header(headers, 'x-client-request-id');
}
