import { ByteList, type StreamedBody } from '@sluice/core';
import type { ConnectionPool, PoolOptions, ResponseHandler } from './connection-pool';
import { createConnector, type NetworkOptions } from './connector';
import { Http1Pool } from './http1/pool';
import { Http2Pool } from './http2/pool';

export interface TransportOptions extends NetworkOptions, Omit<PoolOptions, 'connect'> {
  readonly http2: boolean;
}

/** Sends requests to one origin over pooled HTTP/1.1 or HTTP/2 connections. Each provider has one transport. */
export class Transport {
  private readonly pool: ConnectionPool;

  constructor(origin: string, options: TransportOptions, connectTimeout: number) {
    const { http2, keepAliveTimeout, maxConnectionAge } = options;
    const common = { connect: createConnector(options, connectTimeout, http2), keepAliveTimeout, maxConnectionAge };
    this.pool = http2
      ? new Http2Pool(new URL(origin), { ...common, pingTimeout: connectTimeout })
      : new Http1Pool(new URL(origin), common);
  }

  /** `headers` holds names and values, alternating. */
  send(
    method: string,
    path: string,
    headers: string[],
    body: ByteList | StreamedBody | undefined,
    handler: ResponseHandler,
  ): void {
    const sent = body instanceof ByteList ? (body.pieces.length > 1 ? body.pieces : body.join()) : body?.pieces();
    const needsLength = body?.length !== undefined && !Buffer.isBuffer(sent);
    const all = needsLength ? [...headers, 'content-length', `${body.length}`] : headers;
    this.pool.dispatch({ path, method, headers: all, body: sent }, handler);
  }

  /** Closes each connection once its requests have ended. */
  close(): void {
    this.pool.close();
  }

  /** Closes every connection now, which fails the requests on it. */
  destroy(): void {
    this.pool.destroy();
  }
}
