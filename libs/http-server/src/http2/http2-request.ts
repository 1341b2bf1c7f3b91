import type { Http2ServerResponse } from 'node:http2';
import { HttpRequest } from '../http-request';
import type { InboundRequest } from '../inbound-request';

/** A request that arrived over HTTP/2. */
export class Http2Request extends HttpRequest<Http2ServerResponse> {
  /** Node's request timeout applies only to HTTP/1.1, so an upload needs no exemption from it. */
  override streamBody(): ReturnType<InboundRequest['streamBody']> {
    this.sendContinue();
    return { stream: this.message, release: () => undefined };
  }

  protected override sendContinue(): void {
    const { stream } = this.response;
    if (!stream.closed && !stream.headersSent) super.sendContinue();
  }
}
