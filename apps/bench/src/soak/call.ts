import { request, type Agent, type ClientRequest, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';

export interface Call {
  readonly origin: string;
  readonly path: string;
  readonly key?: string;
  /** The request body. Without one, the request is a GET. */
  readonly body?: Buffer;
  readonly headers?: Readonly<Record<string, string>>;
  /** The connection pool, or `false` to open a connection for this call alone. */
  readonly agent: Agent | false;
  /** The number of bytes to keep from the end of the response. */
  readonly keep?: number;
  /** Replaces the default way of sending the body, for example to stall or disconnect. */
  readonly write?: (outgoing: ClientRequest, body: Buffer) => void;
  /** Called when the response headers arrive. The callback may pause or destroy the response. */
  readonly onResponse?: (incoming: IncomingMessage) => void;
}

export interface HttpResult {
  /** The HTTP status, or zero if no headers arrived. */
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
  /** The reason that the response is incomplete, or undefined if it is complete. */
  readonly failure: string | undefined;
  readonly ms: number;
}

export const HUNG = 'no end within 2 minutes';

/** Sends one HTTP request. The promise never rejects: errors are reported in `failure`. */
export function send({ origin, path, key, body, agent, keep = 4096, ...call }: Call): Promise<HttpResult> {
  const startedAt = performance.now();
  const headers = {
    ...(key !== undefined && { authorization: `Bearer ${key}` }),
    ...(body && { 'content-type': 'application/json', 'content-length': body.length }),
    ...call.headers,
  };
  return new Promise((resolve) => {
    let head: IncomingMessage | undefined;
    let tail: Buffer = Buffer.alloc(0);
    const end = (failure?: string): void => {
      clearTimeout(timer);
      const [status, ms] = [head?.statusCode ?? 0, performance.now() - startedAt];
      resolve({ status, headers: head?.headers ?? {}, text: tail.toString(), failure, ms });
    };
    const outgoing = request(origin + path, { method: body ? 'POST' : 'GET', headers, agent });
    const timer = setTimeout(() => (end(HUNG), outgoing.destroy()), 120_000);
    outgoing.on('error', ({ code, message }: NodeJS.ErrnoException) => head ?? end(code ?? message));
    outgoing.on('response', (incoming) => {
      head = incoming;
      incoming.on('data', (piece: Buffer) => {
        tail = (piece.length >= keep ? piece : Buffer.concat([tail, piece])).subarray(-keep);
      });
      incoming.on('close', () => end(incoming.complete ? undefined : 'cut off'));
      call.onResponse?.(incoming);
    });
    if (body && call.write) call.write(outgoing, body);
    else outgoing.end(body);
  });
}

export function isOk({ status, failure }: HttpResult): boolean {
  return status === 200 && failure === undefined;
}

/** True if the gateway shed the request properly: a 503 with `retry-after` and an `overloaded` error. */
export function isShed({ status, headers, text }: HttpResult): boolean {
  return status === 503 && headers['retry-after'] !== undefined && text.includes('overloaded');
}

export function describe({ status, failure, text }: HttpResult): string {
  return [status, failure, /"code":"(\w+)"/.exec(text)?.[1]].filter(Boolean).join(' ');
}
