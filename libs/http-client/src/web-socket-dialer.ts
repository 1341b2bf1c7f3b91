import type { IncomingMessage } from 'node:http';
import type { WebSocket } from 'ws';
import { createConnector, type Connector, type NetworkOptions } from './connector';

export interface DialOptions {
  /** Header names and values, alternating. */
  readonly headers: readonly string[];
  readonly maxMessageSize: number;
  /** Aborting closes the connection, and rejects the dial if it is still under way. */
  readonly signal: AbortSignal;
}

/** The server responded to the handshake with a status other than 101. */
export class WebSocketRefusedError extends Error {
  constructor(
    readonly status: number,
    readonly rawHeaders: readonly string[],
    readonly body: string,
  ) {
    super(`The server responded to the WebSocket handshake with the status ${status}.`);
  }
}

const MAX_REFUSAL_SIZE = 64 * 1024;

/** Opens WebSockets through the given proxy, trusting the given CAs. The `ws` package is loaded at the first dial. */
export class WebSocketDialer {
  private readonly connect: Connector;

  constructor(network: NetworkOptions, connectTimeout: number) {
    this.connect = createConnector(network, connectTimeout);
  }

  /**
   * Returns an open socket that is paused, so that no message is missed, with the headers of the server's response.
   * `url` has the scheme `http` or `https`. Redirects are not followed, since the headers hold credentials.
   */
  async dial(url: URL, options: DialOptions): Promise<{ socket: WebSocket; rawHeaders: readonly string[] }> {
    const { headers, maxMessageSize, signal } = options;
    const { WebSocket } = await import('ws');
    const connection = await this.connect(new URL(url.origin));
    return new Promise((resolve, reject) => {
      const fail = (error: Error): void => {
        reject(error);
        connection.destroy();
      };
      connection.on('error', fail);
      if (signal.aborted) return fail(signal.reason as Error);
      signal.addEventListener('abort', () => fail(signal.reason as Error));
      let rawHeaders: readonly string[] = [];
      const socket: WebSocket = new WebSocket(url, {
        headers: Object.fromEntries(headers.flatMap((name, i) => (i % 2 === 0 ? [[name, headers[i + 1] ?? '']] : []))),
        maxPayload: maxMessageSize,
        perMessageDeflate: false,
        createConnection: () => connection,
      })
        .on('error', fail)
        .once('upgrade', (response) => (rawHeaders = response.rawHeaders))
        .once('unexpected-response', (_request, response) => readRefusal(response, fail))
        .once('open', () => {
          socket.pause();
          resolve({ socket, rawHeaders });
        });
    });
  }
}

function readRefusal(response: IncomingMessage, fail: (error: Error) => void): void {
  let body = '';
  const end = (): void => fail(new WebSocketRefusedError(response.statusCode ?? 502, response.rawHeaders, body));
  response.setEncoding('utf8').on('end', end).on('error', end);
  response.on('data', (text: string) => (body += text).length > MAX_REFUSAL_SIZE && end());
}
