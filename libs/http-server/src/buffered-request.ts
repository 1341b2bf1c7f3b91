import { Readable } from 'node:stream';
import { ByteList, type RequestHeaders } from '@sluice/core';
import type { InboundRequest, PendingBody } from './inbound-request';

/** A request whose JSON body the gateway already has, such as a prompt from the playground or a WebSocket's message. */
export class BufferedRequest implements InboundRequest, PendingBody {
  readonly startedAt: number = performance.now();
  readonly method = 'POST';
  readonly pathId = '';
  readonly pathModel = undefined;
  readonly waited = false;
  readonly isQueued = false;
  readonly body: ByteList;

  constructor(
    readonly url: string,
    readonly headers: RequestHeaders,
    body: object,
  ) {
    this.body = body instanceof ByteList ? body : ByteList.of(Buffer.from(JSON.stringify(body)));
  }

  openBody(): PendingBody {
    return this;
  }

  streamBody(): ReturnType<InboundRequest['streamBody']> {
    return { stream: Readable.from(this.body.pieces), release: () => undefined };
  }

  read(): Promise<ByteList> {
    return Promise.resolve(this.body);
  }

  abort(): void {
    // The body is complete from the start, so there is no read to interrupt.
  }
}
