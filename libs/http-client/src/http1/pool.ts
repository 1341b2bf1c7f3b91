import { performance } from 'node:perf_hooks';
import { endOfTick } from '@sluice/core';
import type { ConnectionPool, OutboundRequest, PoolOptions, ResponseHandler } from '../connection-pool';
import { codedError } from '../coded-error';
import { retirementTime } from '../connection-age';
import { Connection, type ConnectionOwner } from './connection';
import { RequestWriter } from './request-writer';

/** An idle connection is dropped this long before the server's announced timeout, so that no request races its close. */
const KEEP_ALIVE_MARGIN_MS = 2000;
const MAX_KEEP_ALIVE_MS = 600_000;
const SWEEP_MS = 500;

/**
 * Every socket reads into this one buffer, bypassing Node's streams. The parser copies what it keeps before the next
 * read can begin. A tunnel through a proxy cannot use the buffer, and emits `data` events instead.
 */
const READ_BUFFER = Buffer.allocUnsafeSlow(64 * 1024);

/**
 * The HTTP/1.1 connections to one origin, one for each open request. The pool times out only idle connections. This
 * pool replaces undici's client, which took a fifth of the CPU time of a small request.
 */
export class Http1Pool implements ConnectionPool, ConnectionOwner {
  readonly writer: RequestWriter;
  private readonly all = new Set<Connection>();
  /** A stack. The most recently used connection is taken first, so that the spare ones from a burst expire. */
  private idle: Connection[] = [];
  /** The connections that were freed in this tick, and become idle at its end. */
  private freed: Connection[] = [];
  private sweeper: NodeJS.Timeout | undefined = undefined;
  private state: 'open' | 'closing' | 'destroyed' = 'open';

  constructor(
    private readonly origin: URL,
    private readonly options: PoolOptions,
  ) {
    this.writer = new RequestWriter(origin.host);
  }

  dispatch(request: OutboundRequest, handler: ResponseHandler): void {
    const now = performance.now();
    for (let connection = this.idle.pop(); connection !== undefined; connection = this.idle.pop()) {
      if (connection.isOpen && now < connection.expiresAt) return connection.send(request, handler);
      connection.destroy();
    }
    this.connectAndSend(request, handler);
  }

  /** The connection is reused only after this tick, in which it may still turn out that the server has closed it. */
  free(connection: Connection, headers: readonly string[]): void {
    const now = performance.now();
    const idleTimeout = announcedIdleTimeout(headers) ?? this.options.keepAliveTimeout;
    connection.expiresAt = Math.min(now + idleTimeout, connection.retiresAt);
    if (connection.expiresAt <= now || this.state !== 'open') return connection.destroy();
    if (this.freed.push(connection) === 1) void endOfTick().then(this.moveFreedToIdle);
  }

  dropIdle(): void {
    for (const connection of [...this.idle, ...this.freed]) connection.destroy();
  }

  forget(connection: Connection): void {
    this.all.delete(connection);
  }

  close(): void {
    if (this.state === 'open') this.state = 'closing';
    this.dropIdle();
  }

  destroy(): void {
    this.state = 'destroyed';
    for (const connection of this.all) connection.destroy();
  }

  private connectAndSend(request: OutboundRequest, handler: ResponseHandler): void {
    this.open().then(
      (connection) => (connection.isOpen ? connection.send(request, handler) : handler.onError(codedError('CLOSED'))),
      (error: Error) => handler.onError(error),
    );
  }

  private async open(): Promise<Connection> {
    let connection: Connection | undefined = undefined;
    let hasStrayBytes = false;
    const callback = (length: number): boolean => {
      if (connection === undefined) hasStrayBytes = true;
      else connection.receive(READ_BUFFER.subarray(0, length));
      return true;
    };
    const socket = await this.options.connect(this.origin, { buffer: READ_BUFFER, callback });
    connection = new Connection(socket, this, retirementTime(this.options.maxConnectionAge));
    this.all.add(connection);
    this.sweeper ??= setInterval(() => this.sweep(), SWEEP_MS).unref();
    if (hasStrayBytes || this.state === 'destroyed') connection.destroy();
    return connection;
  }

  private readonly moveFreedToIdle = (): void => {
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

function announcedIdleTimeout(headers: readonly string[]): number | undefined {
  for (let i = 0; i < headers.length; i += 2) {
    const name = headers[i] as string;
    if (name.length !== 'keep-alive'.length || name.toLowerCase() !== 'keep-alive') continue;
    const seconds = /timeout=(\d+)/i.exec(headers[i + 1] as string)?.[1];
    if (seconds !== undefined) return Math.min(Number(seconds) * 1000 - KEEP_ALIVE_MARGIN_MS, MAX_KEEP_ALIVE_MS);
  }
  return undefined;
}
