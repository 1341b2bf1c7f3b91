import { createRequire } from 'node:module';
import { crc32 } from 'node:zlib';
import { ByteList, malformedResponse } from '@sluice/core';
import type * as EventStreams from '@smithy/core/event-streams';
import { eventTooLarge, type Framer, type SseListener } from './sse-framer';

/** The size of a frame's prelude, which holds two lengths and their checksum. */
const PRELUDE = 12;
/** The size of a prelude plus the checksum of the whole frame. */
const SMALLEST_FRAME = PRELUDE + 4;

/** Matches the message only if it is a valid JSON string, since the error that is built around it must parse. */
const MESSAGE = /"[Mm]essage"\s*:\s*("(?:[ !#-[\]-\xff]|\\["\\/bfnrt]|\\u[\da-fA-F]{4}){0,4000}")/;

let codec: EventStreams.EventStreamCodec | undefined;

/** Returns the codec, which is loaded for the first Bedrock stream. */
export function eventStreamCodec(): EventStreams.EventStreamCodec {
  return (codec ??= loadCodec());
}

function loadCodec(): EventStreams.EventStreamCodec {
  const { EventStreamCodec } = createRequire(__filename)('@smithy/core/event-streams') as typeof EventStreams;
  const toText = (bytes: Uint8Array | string): string => Buffer.from(bytes).toString();
  return new EventStreamCodec(toText, (text) => Buffer.from(text));
}

/** Turns network reads of AWS's binary event stream into whole events, in the same form as server-sent events. */
export class EventStreamFramer implements Framer {
  private readonly pending = new ByteList();
  /** How many bytes must be pending before there is anything to do. */
  private needed = PRELUDE;

  constructor(
    private readonly maxEventSize: number,
    private readonly listener: SseListener,
  ) {}

  push(bytes: Buffer): void {
    this.pending.push(bytes);
    if (this.pending.length < this.needed) return;
    let rest = this.pending.join();
    for (this.needed = this.sizeOfNext(rest); rest.length >= this.needed; this.needed = this.sizeOfNext(rest)) {
      this.deliver(rest.subarray(0, this.needed));
      rest = rest.subarray(this.needed);
    }
    this.pending.clear();
    if (rest.length > 0) this.pending.push(rest);
  }

  /** Discards a partial frame. The stream's codec decides whether the response was complete without it. */
  flush(): void {
    this.pending.clear();
  }

  private sizeOfNext(bytes: Buffer): number {
    if (bytes.length < PRELUDE) return PRELUDE;
    const size = bytes.readUInt32BE(0);
    if (crc32(bytes.subarray(0, 8)) !== bytes.readUInt32BE(8) || size < SMALLEST_FRAME)
      throw malformedResponse('is not an event stream');
    if (size > this.maxEventSize) throw eventTooLarge(this.maxEventSize);
    return size;
  }

  private deliver(frame: Buffer): void {
    let message: ReturnType<EventStreams.EventStreamCodec['decode']>;
    const decoder = eventStreamCodec();
    try {
      message = decoder.decode(frame);
    } catch {
      throw malformedResponse('has a damaged event');
    }
    const header = (name: string): string | undefined => {
      const value = message.headers[name]?.value;
      return typeof value === 'string' ? value : undefined;
    };
    const isEvent = (header(':message-type') ?? 'event') === 'event';
    const payload = Buffer.from(message.body).toString('latin1');
    // An error's type is in a header, and its message is in the payload or in another header.
    const kind = quoted(header(':exception-type') ?? header(':error-code') ?? 'unknown');
    const errorMessage = MESSAGE.exec(isEvent ? '' : payload)?.[1];
    const data = isEvent
      ? payload
      : `{"error":{"type":${kind},"message":${errorMessage ?? quoted(header(':error-message') ?? '')}}}`;
    this.listener.event({
      name: isEvent ? (header(':event-type') ?? '') : 'error',
      data,
      text: '',
      unterminated: false,
    });
  }
}

/** Returns a header's text as a JSON string in latin1, the encoding of the rest of an event. */
function quoted(text: string): string {
  return Buffer.from(JSON.stringify(text)).toString('latin1');
}
