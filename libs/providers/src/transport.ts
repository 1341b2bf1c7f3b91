import { tlsTrusting, type ProviderConfig } from '@sluice/config';
import { ByteList, type StreamedBody } from '@sluice/core';
import { Pool, ProxyAgent, buildConnector, type Dispatcher } from 'undici';
import type { CallHandler, CallPool } from './call-handler';
import { SHARED_READS } from './http1/connection';
import { Http1Pool } from './http1/pool';
import { Http2Pool } from './http2-pool';

/** The connections to one provider. undici makes them, through a proxy if need be, and our own pools use them. */
export class Transport {
  private readonly pool: CallPool;

  constructor(
    private readonly origin: string,
    config: ProviderConfig,
    connectTimeout: number,
  ) {
    const { http2, proxy, keepAliveTimeout, maxConnectionAge } = config;
    const trust = tlsTrusting(config.ca);
    const tls = { ...trust, timeout: connectTimeout, allowH2: http2 };
    const pool = (connect: buildConnector.connector): CallPool =>
      http2
        ? new Http2Pool(new URL(origin), { connect, keepAliveTimeout, maxConnectionAge, patience: connectTimeout })
        : new Http1Pool(new URL(origin), { connect, keepAliveTimeout, maxConnectionAge });
    this.pool =
      proxy === undefined
        ? pool(buildConnector({ ...tls, onread: http2 ? undefined : SHARED_READS }))
        : (new ProxyAgent({
            uri: proxy.reveal(),
            requestTls: tls,
            proxyTls: { ...trust, timeout: connectTimeout },
            clientFactory: (url, options) => new Pool(url, { ...options, headersTimeout: connectTimeout }),
            factory: (_origin, options) =>
              pool((options as { connect: buildConnector.connector }).connect) as unknown as Dispatcher,
          }) as unknown as CallPool);
  }

  send(
    method: string,
    path: string,
    headers: string[],
    body: ByteList | StreamedBody | undefined,
    handler: CallHandler,
  ): void {
    const sent = body instanceof ByteList ? (body.pieces.length > 1 ? body.pieces : body.join()) : body?.pieces();
    const needsLength = body?.length !== undefined && !Buffer.isBuffer(sent);
    const all = needsLength ? [...headers, 'content-length', `${body.length}`] : headers;
    this.pool.dispatch({ origin: this.origin, path, method, headers: all, body: sent }, handler);
  }

  /** Closes the connections once the calls on them have ended. */
  close(): Promise<void> {
    return this.pool.close();
  }

  destroy(): Promise<void> {
    return this.pool.destroy();
  }
}
