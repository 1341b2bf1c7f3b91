import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { WebSocketServer, type WebSocket } from 'ws';
import type { ConfigStore, Settings } from '@sluice/config';
import { GatewayError, invalidRequest } from '@sluice/core';
import type { OpenRequests } from '../open-requests';
import { disconnectError } from '../response-writer';
import { ClientSocket, type SocketPool } from './client-socket';
import type { AcceptOptions } from './upgrade';

const TICK_MS = 250;
/** One tenant may hold at most this many times as many sockets as remain free. */
const TENANT_SHARE = 9;

/** The open WebSockets of this process, with the limits that they share. One timer checks all their deadlines. */
export class ClientSockets implements SocketPool {
  receivingBytes = 0;
  private readonly tenantOf = new Map<ClientSocket, string | undefined>();
  private readonly countByTenant = new Map<string | undefined, number>();
  private readonly timer = setInterval(() => this.tick(), TICK_MS).unref();
  private isStopped = false;

  constructor(
    private readonly openRequests: OpenRequests,
    private readonly config: ConfigStore,
  ) {}

  get settings(): Readonly<Settings> {
    return this.config.current.settings;
  }

  accept(message: IncomingMessage, socket: Socket, rest: Buffer, options: AcceptOptions): Promise<ClientSocket> {
    const { maxMessageSize, tenant, protocol, headers = [] } = options;
    return new Promise((resolve, reject) => {
      this.checkRoom(tenant);
      if (!socket.readable || !socket.writable) throw disconnectError(false, this.settings);
      const server = new WebSocketServer({
        noServer: true,
        clientTracking: false,
        autoPong: false,
        maxPayload: maxMessageSize,
        handleProtocols: (offered) => (protocol !== undefined && offered.has(protocol) ? protocol : false),
      });
      server.on('wsClientError', ({ message: problem }) =>
        reject(invalidRequest('invalid_handshake', `The WebSocket handshake is invalid: ${problem}.`)),
      );
      server.on('headers', (lines) =>
        headers.forEach((name, i) => i % 2 === 0 && lines.push(`${name}: ${headers[i + 1]}`)),
      );
      server.handleUpgrade(message, socket, rest, (webSocket) => resolve(this.add(webSocket, socket, tenant)));
    });
  }

  remove(socket: ClientSocket): void {
    this.count(this.tenantOf.get(socket), -1);
    this.tenantOf.delete(socket);
    this.openRequests.webSockets--;
    this.openRequests.remove();
  }

  stop(): void {
    this.isStopped = true;
    for (const socket of this.tenantOf.keys()) socket.end(shuttingDown());
  }

  destroy(): void {
    clearInterval(this.timer);
    for (const socket of this.tenantOf.keys()) socket.destroy(shuttingDown());
  }

  private checkRoom(tenant: string | undefined): void {
    if (this.isStopped) throw shuttingDown();
    const { maxWebsockets } = this.settings;
    const free = maxWebsockets - this.tenantOf.size;
    const own = tenant === undefined ? 0 : (this.countByTenant.get(tenant) ?? 0);
    if (own < TENANT_SHARE * free) return;
    const whose = free > 0 ? "this tenant's share of its limit" : 'its limit';
    const message = `The gateway is at ${whose} of ${maxWebsockets} open WebSockets.`;
    throw new GatewayError({ kind: 'gateway', status: 503, code: 'overloaded', message, retryAfterMs: 1000 });
  }

  private add(webSocket: WebSocket, socket: Socket, tenant: string | undefined): ClientSocket {
    const added = new ClientSocket(webSocket, socket, this);
    this.tenantOf.set(added, tenant);
    this.count(tenant, 1);
    this.openRequests.webSockets++;
    this.openRequests.add();
    return added;
  }

  private count(tenant: string | undefined, change: number): void {
    const count = (this.countByTenant.get(tenant) ?? 0) + change;
    if (count === 0) this.countByTenant.delete(tenant);
    else this.countByTenant.set(tenant, count);
  }

  private tick(): void {
    const now = performance.now();
    for (const socket of this.tenantOf.keys()) socket.tick(now);
  }
}

function shuttingDown(): GatewayError {
  const message = 'The gateway is shutting down. Open a new connection.';
  return new GatewayError({ kind: 'gateway', status: 503, code: 'shutting_down', message, retryAfterMs: 1000 });
}
