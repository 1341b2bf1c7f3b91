import { createSecureContext, rootCertificates } from 'node:tls';
import type { ProviderConfig } from '@sluice/config';
import { ByteList, type StreamedBody } from '@sluice/core';
import { Pool, ProxyAgent, buildConnector, type Dispatcher } from 'undici';
import { Http1Pool } from './http1-pool';
import { Http2Pool } from './http2-pool';

/** The connections to one provider. Every timeout in them is set here, so that none is inherited. */
export class Transport {
  private readonly dispatcher: Dispatcher;

  constructor(
    private readonly origin: string,
    config: ProviderConfig,
    connectTimeout: number,
  ) {
    const { http2, proxy } = config;
    // Made once: given `ca` itself, Node would parse every root certificate again for each connection.
    const secureContext =
      config.ca === undefined ? undefined : createSecureContext({ ca: [...rootCertificates, config.ca] });
    const tls = { secureContext, timeout: connectTimeout, allowH2: http2 };
    const { keepAliveTimeout } = config;
    const pool = (connect: buildConnector.connector): Dispatcher =>
      http2
        ? new Http2Pool(new URL(origin), { connect, keepAliveTimeout, patience: connectTimeout })
        : // The request's own deadlines apply. These two default to 300 s, which long answers exceed.
          new Http1Pool(origin, { connect, keepAliveTimeout, headersTimeout: 0, bodyTimeout: 0 });
    this.dispatcher =
      proxy === undefined
        ? pool(buildConnector(tls))
        : new ProxyAgent({
            uri: proxy.reveal(),
            requestTls: tls,
            proxyTls: { secureContext, timeout: connectTimeout },
            clientFactory: (url, options) => new Pool(url, { ...options, headersTimeout: connectTimeout }),
            factory: (_origin, options) => pool((options as { connect: buildConnector.connector }).connect),
          });
  }

  send(
    method: Dispatcher.HttpMethod,
    path: string,
    headers: string[],
    body: ByteList | StreamedBody | undefined,
    handler: Dispatcher.DispatchHandler,
  ): void {
    const sent = body instanceof ByteList ? (body.pieces.length > 1 ? body.pieces : body.join()) : body?.pieces();
    const needsLength = body?.length !== undefined && !Buffer.isBuffer(sent);
    this.dispatcher.dispatch(
      {
        origin: this.origin,
        path,
        method,
        headers: needsLength ? [...headers, 'content-length', `${body.length}`] : headers,
        // undici takes any iterable of buffers, though its types do not say so.
        body: sent as Buffer | undefined,
      },
      handler,
    );
  }

  /** Closes the connections once the calls on them have ended. */
  close(): Promise<void> {
    return this.dispatcher.close();
  }

  destroy(): Promise<void> {
    return this.dispatcher.destroy();
  }
}
