import { ServerResponse, type IncomingMessage, type Server } from 'node:http';
import type { Socket } from 'node:net';
import { Server as TlsServer } from 'node:tls';
import type { ConfigStore } from '@sluice/config';
import { HttpRequest, type RewritableRequest } from '../http-request';
import { HttpResponseWriter } from '../http-response-writer';
import type { OpenRequests } from '../open-requests';
import { routedPath } from '../routed-path';
import type { ClientSockets } from './client-sockets';
import type { UpgradeHandler } from './upgrade';

/** Routes the HTTP/1.1 requests that have an `Upgrade` header. The WebSocket code is loaded with the first socket. */
export class Upgrades {
  readonly routes = new Map<string, UpgradeHandler>();
  private sockets: Promise<ClientSockets> | undefined = undefined;
  private isStopped = false;
  private readonly serveHttp1: (socket: Socket) => void;

  /** Create it before anything else listens for the server's connections. */
  constructor(
    server: Server,
    private readonly openRequests: OpenRequests,
    private readonly config: ConfigStore,
    private readonly rewrite: (request: RewritableRequest) => void,
  ) {
    const listeners = server.listeners(server instanceof TlsServer ? 'secureConnection' : 'connection');
    this.serveHttp1 = (socket): void => listeners.forEach((listener) => void Reflect.apply(listener, server, [socket]));
    server.on('upgrade', (message: IncomingMessage, socket: Socket, rest: Buffer) =>
      this.handle(message, socket, rest),
    );
  }

  /** Tells every socket's owner to finish its work and close it. */
  stop(): void {
    this.isStopped = true;
    void this.sockets?.then((sockets) => sockets.stop());
  }

  async destroy(): Promise<void> {
    (await this.sockets)?.destroy();
  }

  private handle(message: IncomingMessage, socket: Socket, rest: Buffer): void {
    const response = new ServerResponse(message);
    try {
      response.assignSocket(socket);
    } catch {
      // The request was pipelined behind a response that is still being written.
      return void socket.destroy();
    }
    const plainHead = headWithoutUpgrade(message);
    const handler = this.handlerOf(message);
    if (handler === undefined) {
      // Node 20 cannot decline an upgrade, such as curl's and Java's to h2c, so the request is read again without it.
      response.detachSocket(socket);
      socket.unshift(Buffer.concat([plainHead, rest]));
      return this.serveHttp1(socket);
    }
    socket.setTimeout(0).on('error', () => socket.destroy());
    response.shouldKeepAlive = false;
    response.once('finish', () => socket.destroySoon());
    handler({
      request: new HttpRequest(message, response, ''),
      writer: new HttpResponseWriter(response, this.openRequests),
      accept: async (options) => {
        const accepted = await (await (this.sockets ??= this.load())).accept(message, socket, rest, options);
        response.detachSocket(socket);
        return accepted;
      },
    });
  }

  private handlerOf(message: IncomingMessage): UpgradeHandler | undefined {
    if (message.method !== 'GET' || message.headers.upgrade?.toLowerCase() !== 'websocket') return undefined;
    this.rewrite(message);
    return this.routes.get(routedPath(message.url as string));
  }

  private async load(): Promise<ClientSockets> {
    const sockets = new (await import('./client-sockets.js')).ClientSockets(this.openRequests, this.config);
    if (this.isStopped) sockets.stop();
    return sockets;
  }
}

function headWithoutUpgrade({ method, url, httpVersion, rawHeaders }: IncomingMessage): Buffer {
  const lines = rawHeaders.flatMap((name, i) =>
    i % 2 === 0 && name.toLowerCase() !== 'upgrade' ? [`${name}:${rawHeaders[i + 1]}\r\n`] : [],
  );
  return Buffer.from(`${method} ${url} HTTP/${httpVersion}\r\n${lines.join('')}\r\n`, 'latin1');
}
