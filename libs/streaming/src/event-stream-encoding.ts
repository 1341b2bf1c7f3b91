import { eventStreamCodec } from './event-stream-framer';
import type { StreamSink } from './stream-sink';

/** A stream's form on the wire. Inside the gateway, guardrails and the cache see every stream as server-sent events. */
export interface StreamEncoding {
  readonly contentType: string;
  /** Converts whole events. Both the argument and the result are latin1. */
  encode(events: string): string;
}

/** AWS's binary event stream. An event whose name ends in `Exception` becomes an exception frame. */
export const EVENT_STREAM: StreamEncoding = {
  contentType: 'application/vnd.amazon.eventstream',
  encode: (events) =>
    events.replace(/event: (\w+)\ndata: ([^\n]*)\n\n/g, (_, name: string, data: string) => frame(name, data)),
};

/** Returns a sink that encodes its text for `next`. */
export function withEncoding(next: StreamSink, encoding: StreamEncoding): StreamSink {
  return { write: (text) => next.write(encoding.encode(text)), whenDrained: (callback) => next.whenDrained(callback) };
}

function frame(name: string, data: string): string {
  const kind = name.endsWith('Exception') ? 'exception' : 'event';
  const bytes = eventStreamCodec().encode({
    headers: {
      [`:${kind}-type`]: { type: 'string', value: name },
      ':content-type': { type: 'string', value: 'application/json' },
      ':message-type': { type: 'string', value: kind },
    },
    body: Buffer.from(data, 'latin1'),
  });
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1');
}
