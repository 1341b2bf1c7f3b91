import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import { header, type BodySizeLimit, type ByteBudget, type RequestHeaders } from '@sluice/core';
import { BodyReader } from '../body-reader';
import type { RewritableRequest } from '../http-request';
import type { BodyLimits, InboundRequest, PendingBody } from '../inbound-request';

/** A request that arrived over HTTP/2. */
export class Http2Request implements InboundRequest {
  readonly startedAt: number = performance.now();
  readonly method: string;
  readonly url: string;
  readonly headers: RequestHeaders;
  readonly pathModel: string | undefined;

  constructor(
    private readonly message: Http2ServerRequest & RewritableRequest,
    private readonly response: Http2ServerResponse,
    readonly pathId: string,
  ) {
    this.method = message.method;
    this.url = message.url;
    this.headers = message.headers;
    this.pathModel = message.pathModel;
  }

  openBody(limits: BodyLimits, budget: ByteBudget, ceiling: BodySizeLimit | undefined): PendingBody {
    const reader = new BodyReader(this.message, limits, budget, ceiling);
    this.sendContinue();
    return reader;
  }

  streamBody(): ReturnType<InboundRequest['streamBody']> {
    this.sendContinue();
    return { stream: this.message, release: () => undefined };
  }

  private sendContinue(): void {
    const { stream } = this.response;
    if (header(this.headers, 'expect') !== undefined && !stream.closed && !stream.headersSent)
      this.response.writeContinue();
  }
}
