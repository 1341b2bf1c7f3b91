import { createServer, request, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { Gateway } from '../support/gateway';
import { listen } from '../support/upstream';

interface Exchange {
  readonly replica: Gateway;
  readonly headers: IncomingHttpHeaders;
  /** The JSON-RPC method, or else the HTTP method. */
  readonly method: string;
  status?: number;
}

/** Sends every request to the next replica, whatever its connection or session, and never retries. */
export class Balancer {
  url = '';
  readonly seen: Exchange[] = [];
  /** Takes the next tool call, out of turn. */
  detour: Gateway | undefined;

  private constructor(readonly replicas: Gateway[]) {}

  /** `added` has headers to add to each request, as alternating names and values. */
  static async start(replicas: Gateway[], added: string[] = []) {
    const own = new Balancer(replicas);
    const relay = async (incoming: IncomingMessage, response: ServerResponse) => {
      const body = await buffer(incoming);
      const exchange = own.assign(
        incoming.headers,
        /"method":\s*"([^"]+)"/.exec(String(body))?.[1] ?? incoming.method!,
      );
      const options = { method: incoming.method, headers: [...incoming.rawHeaders, ...added], agent: false };
      const outgoing = request(exchange.replica.url + incoming.url, options, (reply) => {
        response.writeHead((exchange.status = reply.statusCode!), reply.rawHeaders).flushHeaders();
        pipeline(reply, response).catch(() => undefined);
      });
      outgoing.on('error', () => response.destroy()).end(body);
      response.on('close', () => outgoing.destroy());
    };
    const server = createServer((incoming, response) => void relay(incoming, response).catch(() => response.destroy()));
    own.url = `http://127.0.0.1:${await listen(server)}`;
    return own;
  }

  get calls() {
    return this.seen.filter(({ method }) => method === 'tools/call');
  }

  private assign(headers: IncomingHttpHeaders, method: string): Exchange {
    let replica = this.replicas[this.seen.length % this.replicas.length]!;
    if (method === 'tools/call' && this.detour !== undefined) [replica, this.detour] = [this.detour, undefined];
    this.seen.push({ replica, headers, method });
    return this.seen.at(-1)!;
  }
}
