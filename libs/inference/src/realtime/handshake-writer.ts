import type { ByteList } from '@sluice/core';
import type { ResponseListener, ResponseWriter } from '@sluice/http-server';

/** The writer of an upgrade's call. A refusal is sent over HTTP, and after the handshake there is nothing to send. */
export class HandshakeWriter implements ResponseWriter {
  sendsHeartbeats = false;
  rawFormat = undefined;
  readonly headersSent = false;
  readonly unsentBytes = 0;
  private listener: ResponseListener | undefined = undefined;
  private limits: Parameters<ResponseWriter['open']>[1] | undefined = undefined;
  readonly whenDrained = (): void => undefined;
  readonly tick = this.whenDrained;
  readonly write = (): boolean => true;
  readonly endStream = (): void => this.listener?.closed(undefined);
  readonly destroy = this.endStream;

  constructor(private readonly http: ResponseWriter) {}

  open(listener: ResponseListener, limits: Parameters<ResponseWriter['open']>[1]): void {
    this.listener = listener;
    this.limits = limits;
  }

  /** The call ends here and not when the refusal has been sent, because its client may have left long ago. */
  send(status: number, headers: string[], body: ByteList): void {
    const ignored = { headers: (): string[] => [], heartbeat: (): string => '', closed: (): void => undefined };
    if (this.limits !== undefined) this.http.open(ignored, this.limits);
    this.http.send(status, headers, body);
    this.endStream();
  }
}
