import type { ByteList, GatewayError } from '@sluice/core';
import { roleOfEvent, socketErrorEvent, withPreviousId, type EventRole } from '@sluice/dialects';
import type { ClientSocket, ResponseListener, ResponseWriter } from '@sluice/http-server';
import { SseFramer, type SseEvent } from '@sluice/streaming';

/**
 * Writes one turn's response to a WebSocket, with a message for each event. A turn ends with exactly one event, which is
 * held back until the call has been settled, since its client may then send the next turn.
 */
export class TurnWriter implements ResponseWriter {
  sendsHeartbeats = false;
  rawFormat = undefined;
  headersSent = false;
  /** The kept turn that this one continues, if any. */
  previousId: string | undefined = undefined;
  /** The event that ends the turn. */
  lastEvent: Buffer | undefined = undefined;
  private lastRole: EventRole | undefined = undefined;
  private listener: ResponseListener | undefined = undefined;
  private hasEnded = false;
  private hasRoom = true;
  // The relay has already limited the size of events.
  private readonly framer = new SseFramer(Infinity, { event: (event) => this.event(event), stray: () => undefined });

  constructor(private readonly socket: ClientSocket) {}

  get unsentBytes(): number {
    return this.socket.unsentBytes;
  }

  open(listener: ResponseListener): void {
    this.listener = listener;
  }

  write(text: string): boolean {
    this.headersSent = this.hasRoom = true;
    this.socket.sendTogether(() => this.framer.push(Buffer.from(text, 'latin1')));
    return this.hasRoom;
  }

  whenDrained(callback: () => void): void {
    this.socket.whenDrained(callback);
  }

  /** Sends an error. A success has no body here, since its events have been written. */
  send(status: number, headers: string[], body: ByteList): void {
    this.end(status === 200 ? this.lastEvent : socketErrorEvent(status, body.read(String), headers));
  }

  endStream(text: string): void {
    this.write(text);
    const { lastEvent, lastRole } = this;
    this.end(lastRole === 'error' ? socketErrorEvent(502, String(lastEvent)) : lastEvent);
  }

  destroy(): void {
    this.socket.destroy();
  }

  tick(): void {
    // The socket has its own pings and deadlines.
  }

  /** Tells the call, once, that its response has been sent or never will be. */
  closed(reason: GatewayError | undefined): void {
    const { listener } = this;
    this.listener = undefined;
    listener?.closed(this.hasEnded ? undefined : reason);
  }

  private event(event: SseEvent): void {
    if (event.data === '[DONE]') return;
    const role = roleOfEvent(event);
    const given = Buffer.from(event.data, 'latin1');
    const bytes = role === 'part' || role === 'error' ? given : this.withPreviousId(given);
    if (role === 'part' || role === 'update') this.hasRoom = this.socket.send(bytes);
    // Over HTTP a failure is an `error` and then a `response.failed`. Here the second would seem to end the next turn.
    else [this.lastEvent, this.lastRole] = [bytes, role];
  }

  private withPreviousId(event: Buffer): Buffer {
    try {
      return this.previousId === undefined ? event : withPreviousId(event, this.previousId);
    } catch {
      // An event that is not valid JSON is relayed as it is, as it would be over HTTP.
      return event;
    }
  }

  private end(event: Buffer | string | undefined): void {
    this.hasEnded = true;
    if (event === undefined) this.destroy();
    else this.socket.send(event);
    this.closed(undefined);
  }
}
