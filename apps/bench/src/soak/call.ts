import { request, type Agent, type ClientRequest, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';

export interface Call {
  readonly origin: string;
  readonly path: string;
  readonly key?: string;
  /** With none, it is a GET. */
  readonly body?: Buffer;
  readonly headers?: Readonly<Record<string, string>>;
  /** `false` makes a connection for this call alone. */
  readonly agent: Agent | false;
  /** How many of the answer's last bytes to keep. */
  readonly keep?: number;
  /** Sends the body in its own way. */
  readonly write?: (outgoing: ClientRequest, body: Buffer) => void;
  /** May pause the answer or leave it. */
  readonly onAnswer?: (incoming: IncomingMessage) => void;
}

export interface Answer {
  /** Zero if no headers came. */
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
  /** Why it did not arrive whole. */
  readonly failure: string | undefined;
  readonly ms: number;
}

export const HUNG = 'no end within 2 minutes';

/** One HTTP request. It never rejects. */
export function send({ origin, path, key, body, agent, keep = 4096, ...call }: Call): Promise<Answer> {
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
      call.onAnswer?.(incoming);
    });
    if (body && call.write) call.write(outgoing, body);
    else outgoing.end(body);
  });
}

export function isOk({ status, failure }: Answer): boolean {
  return status === 200 && failure === undefined;
}

/** A refusal that a client can act on. */
export function isShed({ status, headers, text }: Answer): boolean {
  return status === 503 && headers['retry-after'] !== undefined && text.includes('overloaded');
}

export function describe({ status, failure, text }: Answer): string {
  return [status, failure, /"code":"(\w+)"/.exec(text)?.[1]].filter(Boolean).join(' ');
}
