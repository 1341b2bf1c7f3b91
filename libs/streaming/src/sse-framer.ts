import { formatSize, malformedResponse, type GatewayError } from '@sluice/core';

/**
 * A whole server-sent event. Its strings are latin1, one character for each byte, so an event is
 * relayed without being decoded and no character can be split or altered.
 */
export interface SseEvent {
  /** The `event:` field, or an empty string. */
  readonly name: string;
  readonly data: string;
  /** The event as it is relayed, with line feeds for line endings. */
  readonly text: string;
  /** True if the stream ended before the event's blank line, so the event may be incomplete. */
  readonly unterminated: boolean;
}

export interface SseListener {
  event(event: SseEvent): void;
  /** Receives lines that are not part of an event. A server that fails may send bare JSON or a web page. */
  stray(text: string): void;
  /** Receives an `id` or a `retry` field, before the event that it belongs to. */
  resumption?(field: 'id' | 'retry', value: string): void;
  /** Called at the end of an event that has no data. */
  empty?(): void;
}

/** Turns network reads into whole events, so that no other code sees a partial event. */
export interface Framer {
  push(bytes: Buffer): void;
  /** Call when the stream has ended cleanly. */
  flush(): void;
}

const LINE_FEED = 0x0a;
const DATA_PREFIX = 'data: ';
const BYTE_ORDER_MARK = '\xef\xbb\xbf';
const MAX_STRAY_LENGTH = 64 * 1024;

/** Frames server-sent events. */
export class SseFramer implements Framer {
  private stray = '';
  private partialLine = '';
  private name = '';
  private data: string | undefined = undefined;
  private afterCarriageReturn = false;

  constructor(
    private readonly maxEventSize: number,
    private readonly listener: SseListener,
  ) {}

  push(bytes: Buffer): void {
    if (bytes.length === 0) return;
    const text = this.withLineFeeds(bytes.toString('latin1'));
    let at = 0;
    for (let end = text.indexOf('\n'); end !== -1; end = at < text.length ? text.indexOf('\n', at) : -1) {
      this.checkSize(end - at);
      if (text.charCodeAt(end + 1) === LINE_FEED && this.isBetweenEvents() && text.startsWith(DATA_PREFIX, at)) {
        // Nearly every event is one data line that arrived whole, and is relayed as it stands.
        const data = text.slice(at + DATA_PREFIX.length, end);
        if (data !== '') this.listener.event({ name: '', data, text: text.slice(at, end + 2), unterminated: false });
        else this.listener.empty?.();
        at = end + 2;
      } else {
        this.endLine(text.slice(at, end));
        at = end + 1;
      }
    }
    if (at < text.length) {
      this.checkSize(text.length - at);
      this.partialLine += text.slice(at);
    }
  }

  /** Delivers a last event that lacks its blank line. */
  flush(): void {
    if (this.partialLine !== '') this.endLine('');
    this.endEvent(true);
  }

  private withLineFeeds(text: string): string {
    if (!this.afterCarriageReturn && !text.includes('\r')) return text;
    const rest = this.afterCarriageReturn && text.charCodeAt(0) === LINE_FEED ? text.slice(1) : text;
    this.afterCarriageReturn = text.endsWith('\r');
    return rest.replace(/\r\n?/g, '\n');
  }

  private isBetweenEvents(): boolean {
    return this.partialLine === '' && this.data === undefined && this.name === '' && this.stray === '';
  }

  private checkSize(more: number): void {
    if (this.partialLine.length + (this.data?.length ?? 0) + more > this.maxEventSize)
      throw eventTooLarge(this.maxEventSize);
  }

  private endLine(rest: string): void {
    let line = this.partialLine + rest;
    this.partialLine = '';
    if (line.startsWith(BYTE_ORDER_MARK)) line = line.slice(BYTE_ORDER_MARK.length);
    if (line === '') return this.endEvent(false);
    const colon = line.indexOf(':');
    const field = colon === -1 ? line : line.slice(0, colon);
    const value = colon === -1 ? '' : line.slice(line[colon + 1] === ' ' ? colon + 2 : colon + 1);
    if (field === 'data') this.data = this.data === undefined ? value : `${this.data}\n${value}`;
    else if (field === 'event') this.name = value;
    else if (field === 'id' || field === 'retry') this.listener.resumption?.(field, value);
    else if (field !== '' && this.stray.length < MAX_STRAY_LENGTH) {
      this.stray += `${line.slice(0, MAX_STRAY_LENGTH)}\n`;
    }
  }

  private endEvent(unterminated: boolean): void {
    const { name, stray } = this;
    // The standard drops an event with no data, which would let a stream that reported an error succeed.
    const data = this.data || (name === 'error' ? '{}' : undefined);
    this.name = this.stray = '';
    this.data = undefined;
    if (stray !== '') this.listener.stray(stray);
    if (data === undefined) return this.listener.empty?.();
    const head = name === '' ? '' : `event: ${name}\n`;
    this.listener.event({
      name,
      data,
      text: `${head}${DATA_PREFIX}${data.replaceAll('\n', `\n${DATA_PREFIX}`)}\n\n`,
      unterminated,
    });
  }
}

export function eventTooLarge(limit: number): GatewayError {
  return malformedResponse(`has an event over the limit of ${formatSize(limit)}`, 'event_too_large');
}
