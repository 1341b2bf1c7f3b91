/** A request's headers, by lower-case name. */
export type RequestHeaders = Record<string, string | string[] | undefined>;

/** The part of a request that is known before its body, whichever transport carried it. */
export interface RequestHead {
  readonly method: string;
  /** The path and the query, as the client sent them. */
  readonly url: string;
  readonly headers: RequestHeaders;
}

/**
 * Reads a request header on the hot path. V8 gives each client's headers an object shape of their own, and recompiles
 * code that reads `headers.name` whenever it forgets those shapes. This keyed lookup is never recompiled.
 */
export function header(headers: RequestHeaders, name: string): string | undefined {
  // Only `set-cookie` is ever a list.
  return headers[name] as string | undefined;
}
