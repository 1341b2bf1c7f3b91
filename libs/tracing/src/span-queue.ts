import { diag } from '@opentelemetry/api';
import { ExportResultCode, getNumberFromEnv, type ExportResult } from '@opentelemetry/core';
import {
  BatchSpanProcessor,
  type ReadableSpan,
  type SpanExporter,
  type SpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import type { TextAttributes } from './attributes';
import type { SpanCounts } from './span-counts';

/** The attributes that only some destinations may see. They are kept beside each span, and not in it. */
export type SpanContents = WeakMap<object, TextAttributes>;

const DEFAULT_MAX_SPANS = 2048;
const MAX_WAITING_CONTENT = 32 * 2 ** 20;
/** Keeps an export well under the 4 MiB that gRPC servers accept by default. */
const MAX_CONTENT_IN_EXPORT = 2 * 2 ** 20;

/** One destination's queue. It adds to the SDK's batching a limit on content, and counts of what is lost. */
export class SpanQueue implements SpanProcessor {
  readonly counts: SpanCounts = { spans: { sent: 0, failed: 0, dropped: 0 }, contentDropped: 0 };
  private readonly maxSpans = getNumberFromEnv('OTEL_BSP_MAX_QUEUE_SIZE') ?? DEFAULT_MAX_SPANS;
  private readonly batches: BatchSpanProcessor;
  private readonly contentSizes = new WeakMap<ReadableSpan, number>();
  private waitingSpans = 0;
  private waitingContent = 0;

  /** `contents` is absent if the destination takes none. */
  constructor(
    private readonly exporter: SpanExporter,
    private readonly contents: SpanContents | undefined,
  ) {
    this.batches = new BatchSpanProcessor({
      export: (spans, done) => void this.export(spans).then(done),
      shutdown: () => exporter.shutdown(),
    });
  }

  onStart(): void {
    // Only finished spans are queued.
  }

  onEnd(span: ReadableSpan): void {
    const content = this.contents?.get(span);
    if (this.waitingSpans >= this.maxSpans) {
      this.counts.spans.dropped++;
      return diag.warn('Dropped spans because the queue is full.');
    }
    this.waitingSpans++;
    this.batches.onEnd(content === undefined ? span : this.withContent(span, content));
  }

  forceFlush(): Promise<void> {
    return this.batches.forceFlush();
  }

  shutdown(): Promise<void> {
    return this.batches.shutdown();
  }

  /** Returns a copy, since other destinations share the original. */
  private withContent(span: ReadableSpan, content: TextAttributes): ReadableSpan {
    const size = Object.values(content).reduce((sum, text) => sum + Buffer.byteLength(text), 0);
    const fits = this.waitingContent + size <= MAX_WAITING_CONTENT;
    const attributes = { ...span.attributes, ...(fits ? content : { 'sluice.content': 'dropped' }) };
    const copy = Object.assign(Object.create(Object.getPrototypeOf(span) as object) as ReadableSpan, span, {
      attributes,
    });
    if (fits) {
      this.waitingContent += size;
      this.contentSizes.set(copy, size);
    } else if ('sluice.content' in content) this.counts.contentDropped++;
    return copy;
  }

  /** Sends a batch in parts of limited size. After a failure, the other parts are given up. */
  private async export(spans: ReadableSpan[]): Promise<ExportResult> {
    this.waitingSpans -= spans.length;
    let result: ExportResult = { code: ExportResultCode.SUCCESS };
    for (const { part, size } of this.split(spans)) {
      if (result.code === ExportResultCode.SUCCESS)
        result = await new Promise<ExportResult>((resolve) => this.exporter.export(part, resolve)).catch(
          (error: Error) => ({ code: ExportResultCode.FAILED, error }),
        );
      this.counts.spans[result.code === ExportResultCode.SUCCESS ? 'sent' : 'failed'] += part.length;
      this.waitingContent -= size;
    }
    return result;
  }

  private split(spans: ReadableSpan[]): { part: ReadableSpan[]; size: number }[] {
    if (this.contents === undefined) return [{ part: spans, size: 0 }];
    const parts: { part: ReadableSpan[]; size: number }[] = [];
    for (const span of spans) {
      const size = this.contentSizes.get(span) ?? 0;
      const last = parts.at(-1);
      if (last === undefined || last.size + size > MAX_CONTENT_IN_EXPORT) parts.push({ part: [span], size });
      else {
        last.part.push(span);
        last.size += size;
      }
    }
    return parts;
  }
}
