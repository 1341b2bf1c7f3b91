import type { ByteList } from '@sluice/core';
import { NullWriter, type ResponseWriter } from '@sluice/http-server';

/** The writer of an upgrade's call. A refusal is sent over HTTP, and after the handshake there is nothing to send. */
export class HandshakeWriter extends NullWriter {
  constructor(private readonly http: ResponseWriter) {
    super();
  }

  /** The call ends here and not when the refusal has been sent, because its client may have left long ago. */
  override readonly send = (status: number, headers: string[], body: ByteList): void => {
    const ignored = { headers: (): string[] => [], heartbeat: (): string => '', closed: (): void => undefined };
    if (this.limits !== undefined) this.http.open(ignored, this.limits);
    this.http.send(status, headers, body);
    this.endStream();
  };
}
