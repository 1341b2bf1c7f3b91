import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { performance } from 'node:perf_hooks';
import { endOfTurn } from '@sluice/streaming';

import type { buildConnector } from 'undici';
import type { CallHandler, CallOptions, CallPool } from '../call-handler';
import { coded } from '../coded-error';
import { retirementTime } from '../connection-age';
import { Connection, type ConnectionOwner } from './connection';
import { RequestWriter } from './request-writer';

export interface Http1Options {
  readonly connect: buildConnector.connector;
  /** For a server that announces none. */
  readonly keepAliveTimeout: number;
  readonly maxConnectionAge: number;
}

/** A server's own limit is kept by this much, so that a request does not meet a connection that is closing. */
const KEEP_ALIVE_MARGIN_MS = 2000;
const MAX_KEEP_ALIVE_MS = 600_000;
const SWEEP_MS = 500;

/**
 * HTTP/1.1 connections to one origin, one for each request under way, with no timeouts but those of connecting and
 * of lying idle. undici's client took a fifth of the CPU of a small request. Its proxy agent wants an emitter.
 */
export class Http1Pool extends EventEmitter implements CallPool, ConnectionOwner {
  readonly writer: RequestWriter;
  private readonly all = new Set<Connection>();
  /** The most recently used is last. It is taken first, so that those left over from a burst expire. */
  private idle: Connection[] = [];
  private freed: Connection[] = [];
  private sweeper: NodeJS.Timeout | undefined = undefined;
  private state: 'open' | 'closing' | 'destroyed' = 'open';

  constructor(
    private readonly origin: URL,
    private readonly options: Http1Options,
  ) {
    super();
    this.writer = new RequestWriter(origin.host);
  }

  dispatch(options: CallOptions, handler: CallHandler): void {
    const now = performance.now();
    for (let connection = this.idle.pop(); connection !== undefined; connection = this.idle.pop()) {
      if (connection.isOpen && now < connection.expiresAt) return connection.send(options, handler);
      connection.destroy();
    }
    const { host, protocol, port } = this.origin;
    const hostname = this.origin.hostname.replace(/^\[|\]$/g, '');
    this.options.connect({ host, hostname, protocol, port }, (error, socket) => {
      if (socket && this.state === 'destroyed') socket.destroy();
      if (!socket || socket.destroyed) handler.onError(error ?? coded('CLOSED'));
      else this.adopt(socket).send(options, handler);
    });
  }

  /** It is used again only after this turn, in which the server may yet be found to have closed it. */
  free(connection: Connection, headers: readonly string[]): void {
    const now = performance.now();
    const life = announcedLife(headers) ?? this.options.keepAliveTimeout;
    connection.expiresAt = Math.min(now + life, connection.retiresAt);
    if (connection.expiresAt <= now || this.state !== 'open') return connection.destroy();
    if (this.freed.push(connection) === 1) void endOfTurn().then(this.takeBack);
  }

  dropIdle(): void {
    for (const connection of [...this.idle, ...this.freed]) connection.destroy();
  }

  forget(connection: Connection): void {
    this.all.delete(connection);
  }

  close(): Promise<void> {
    if (this.state === 'open') this.state = 'closing';
    this.dropIdle();
    return Promise.resolve();
  }

  destroy(): Promise<void> {
    this.state = 'destroyed';
    for (const connection of this.all) connection.destroy();
    return Promise.resolve();
  }

  private adopt(socket: Socket): Connection {
    const connection = new Connection(socket, this, retirementTime(this.options.maxConnectionAge));
    this.all.add(connection);
    this.sweeper ??= setInterval(() => this.sweep(), SWEEP_MS).unref();
    return connection;
  }

  private readonly takeBack = (): void => {
    for (const connection of this.freed) this.idle.push(connection);
    this.freed = [];
  };

  private sweep(): void {
    const now = performance.now();
    for (const connection of this.idle) if (now >= connection.expiresAt) connection.destroy();
    this.idle = this.idle.filter(({ isOpen }) => isOpen);
    if (this.all.size > 0) return;
    clearInterval(this.sweeper);
    this.sweeper = undefined;
  }
}

function announcedLife(headers: readonly string[]): number | undefined {
  for (let i = 0; i < headers.length; i += 2) {
    const name = headers[i] as string;
    if (name.length !== 'keep-alive'.length || name.toLowerCase() !== 'keep-alive') continue;
    const seconds = /timeout=(\d+)/i.exec(headers[i + 1] as string)?.[1];
    if (seconds !== undefined) return Math.min(Number(seconds) * 1000 - KEEP_ALIVE_MARGIN_MS, MAX_KEEP_ALIVE_MS);
  }
  return undefined;
}
