import { ByteList } from '@sluice/core';
import type { SseEvent, StreamCodec } from '@sluice/streaming';
import type { FormatReader } from '../client-request';
import { parseObject, type JsonObject } from '../json/json-value';
import { parseKeepingRaw, writeJson } from '../json/raw-json';
import { fromLatin1, toLatin1 } from '../latin1';
import { WrappingCodec } from '../wrapping-codec';

/** Applies stop sequences to one response in a client's dialect. */
export interface StopEditor {
  /** Returns the text of the events to send in place of a provider's event. */
  event(event: JsonObject): string;
  body(response: JsonObject): JsonObject;
}

/** Makes a pass-through reader apply stop sequences. The reader's own codec still reads the whole response for its usage. */
export function withStops(inner: FormatReader, editor: StopEditor): Omit<FormatReader, 'format'> {
  return {
    codec: inner.codec && new StoppingCodec(inner.codec, editor),
    readResponse(bytes) {
      const read = inner.readResponse(bytes);
      if (read.failure !== undefined) return read;
      const response = editor.body(parseKeepingRaw(read.body.join().toString()) ?? {});
      return { body: ByteList.of(Buffer.from(writeJson(response))), usage: read.usage };
    },
  };
}

class StoppingCodec extends WrappingCodec {
  constructor(
    inner: StreamCodec,
    private readonly editor: StopEditor,
  ) {
    super(inner);
  }

  event(event: SseEvent): string {
    const text = this.inner.event(event);
    return text === '' ? '' : (this.edit(event.data) ?? text);
  }

  /** The closing text can begin with a finish chunk that the inner codec wrote, which releases held-back text. */
  close(): string {
    return this.inner.close().replace(/^data: (\{[^\n]*)\n\n/, (text, data: string) => this.edit(data) ?? text);
  }

  private edit(data: string): string | undefined {
    const event = parseObject(fromLatin1(data));
    return event && toLatin1(this.editor.event(event));
  }
}
