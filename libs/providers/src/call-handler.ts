/** One request, as either pool takes it. It is the part of undici's form that its proxy agent passes on unharmed. */
export interface CallOptions {
  readonly origin: string;
  readonly method: string;
  readonly path: string;
  /** Names and values in turn. The proxy agent makes an object of them, and adds `host`. */
  readonly headers: readonly string[] | Readonly<Record<string, string>>;
  /** Any but a single buffer has its `content-length` among the headers, if that is known. */
  readonly body: Buffer | readonly Buffer[] | AsyncIterable<Buffer> | undefined;
}

/** Hears of one call, which ends in either `onComplete` or `onError`. */
export interface CallHandler {
  /** The request is about to be written, unless this aborts it. */
  onConnect(abort: (reason: Error) => void): void;
  /** The request's last byte has been written, so the server may have all of it. */
  onSent(): void;
  /** `headers` are names and values in turn. */
  onHeaders(status: number, headers: readonly string[], resume: () => void): void;
  /** After `false`, little more comes until `resume` is called. */
  onData(bytes: Buffer): boolean;
  onComplete(): void;
  onError(error: Error, loss?: Loss): void;
}

/**
 * What is known of a call that failed before any of its response.
 * - `stale`: a connection that had served an earlier call was lost, so the server may only have closed it as idle.
 * - `refused`: an HTTP/2 server has said that it did not process the request.
 */
export type Loss = 'stale' | 'refused';

/** A body over this size may not fit the network's buffers, so it counts as sent only when its write has finished. */
export const LARGE_BODY = 2 ** 20;

/** Whether a body that is held in memory is small enough to count as sent as soon as it is written. */
export function isSmall(body: Buffer | readonly Buffer[] | undefined): boolean {
  if (body === undefined) return true;
  return (Buffer.isBuffer(body) ? body.length : body.reduce((size, { length }) => size + length, 0)) <= LARGE_BODY;
}

export interface CallPool {
  dispatch(options: CallOptions, handler: CallHandler): unknown;
  /** Closes the connections once the calls on them have ended. */
  close(): Promise<void>;
  destroy(): Promise<void>;
}

/** Names and values in turn, without the `host` that a pool writes itself. */
export function headerList({ headers }: CallOptions): readonly string[] {
  if (Array.isArray(headers)) return headers as readonly string[];
  return Object.entries(headers as Record<string, string>).flatMap((entry) => (entry[0] === 'host' ? [] : entry));
}
