import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Readable } from 'node:stream';
import { header, type BodySizeLimit, type ByteBudget, type RequestHeaders } from '@sluice/core';
import { BodyReader } from './body-reader';
import { uploadingSockets } from './connection-errors';
import type { BodyLimits, InboundRequest, PendingBody } from './inbound-request';

/** What a request rewriter may change before the request is routed. */
export interface RewritableRequest {
  url?: string;
  readonly headers: RequestHeaders;
  /** Set this if the rewritten URL named a model. */
  pathModel?: string;
}

/** The parts of Node's request that are the same for HTTP/1.1 and HTTP/2. */
type Message = Readable & Pick<IncomingMessage, 'method' | 'headers' | 'complete' | 'socket'> & RewritableRequest;

/** A request that arrived over HTTP/1.1. `Http2Request` overrides what differs for HTTP/2. */
export class HttpRequest<Response extends { writeContinue(): void } = ServerResponse> implements InboundRequest {
  readonly startedAt: number = performance.now();
  readonly method: string;
  readonly url: string;
  readonly headers: RequestHeaders;
  readonly pathModel: string | undefined;

  constructor(
    protected readonly message: Message,
    protected readonly response: Response,
    readonly pathId: string,
  ) {
    this.method = message.method as string;
    this.url = message.url as string;
    this.headers = message.headers;
    this.pathModel = message.pathModel;
  }

  openBody(limits: BodyLimits, budget: ByteBudget, ceiling: BodySizeLimit | undefined): PendingBody {
    const reader = new BodyReader(this.message, limits, budget, ceiling);
    this.sendContinue();
    return reader;
  }

  streamBody(): ReturnType<InboundRequest['streamBody']> {
    const { message } = this;
    uploadingSockets.add(message.socket);
    this.sendContinue();
    return { stream: message, release: () => uploadingSockets.delete(message.socket) };
  }

  /** A client that sent `Expect: 100-continue` is told to send its body only once its headers have been accepted. */
  protected sendContinue(): void {
    if (header(this.headers, 'expect') !== undefined) this.response.writeContinue();
  }
}
