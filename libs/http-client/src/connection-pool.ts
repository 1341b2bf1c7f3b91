import type { Connector } from './connector';

export interface OutboundRequest {
  readonly method: string;
  readonly path: string;
  /** Header names and values, alternating. The pool writes `host` itself. */
  readonly headers: readonly string[];
  /** The pool adds `content-length` for a single buffer. Any other body has it in `headers`, if the length is known. */
  readonly body: Buffer | readonly Buffer[] | AsyncIterable<Buffer> | undefined;
}

/** Receives the events of one request. The last event is either `onComplete` or `onError`. */
export interface ResponseHandler {
  /** Called just before the request is written. `abort` cancels the request, at once or at any later time. */
  onConnect(abort: (reason: Error) => void): void;
  /** Called when the last byte of the request has been written, so that the server may have all of it. */
  onSent(): void;
  /** `headers` holds names and values, alternating. */
  onHeaders(status: number, headers: readonly string[], resume: () => void): void;
  /** Returning `false` pauses the response until `resume` is called. A little more data may still arrive. */
  onData(bytes: Buffer): boolean;
  onComplete(): void;
  onError(error: Error, loss?: RequestLoss): void;
}

/**
 * What is known about a request that failed before any of its response arrived.
 * - `stale`: a reused connection was lost, so the server may only have closed it for being idle.
 * - `refused`: an HTTP/2 server said that it did not process the request.
 */
export type RequestLoss = 'stale' | 'refused';

export interface PoolOptions {
  readonly connect: Connector;
  /** How long an idle connection is kept, in milliseconds, unless the server announces its own timeout. */
  readonly keepAliveTimeout: number;
  /** The age in milliseconds after which a connection takes no new request. */
  readonly maxConnectionAge: number;
}

/** The connections to one origin. */
export interface ConnectionPool {
  dispatch(request: OutboundRequest, handler: ResponseHandler): void;
  /** Closes each connection once its requests have ended. */
  close(): void;
  /** Closes every connection now, which fails the requests on it. */
  destroy(): void;
}

/** A body over this size may not fit the network's buffers, so it counts as sent only when its write has finished. */
export const LARGE_BODY = 2 ** 20;

/** Returns true if a body in memory is small enough to count as sent as soon as it is written. */
export function isSmall(body: Buffer | readonly Buffer[] | undefined): boolean {
  if (body === undefined) return true;
  return (Buffer.isBuffer(body) ? body.length : body.reduce((size, { length }) => size + length, 0)) <= LARGE_BODY;
}
