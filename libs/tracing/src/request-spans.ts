import {
  SpanKind,
  SpanStatusCode,
  defaultTextMapSetter,
  trace,
  type Context,
  type Span,
  type TextMapPropagator,
  type Tracer,
} from '@opentelemetry/api';
import type { RequestHead, RequestRecord, RequestTrace, TraceContent } from '@sluice/core';
import {
  attemptAttributes,
  contentAttributes,
  identityAttributes,
  hasFailed,
  operationOf,
  providerAttributes,
  requestAttributes,
} from './attributes';
import type { SpanContents } from './span-queue';

/** A server span for the request, and under it a client span for each attempt. */
export class RequestSpans implements RequestTrace {
  readonly id: string;
  readonly wantsContent: boolean;
  content: TraceContent | undefined = undefined;
  private readonly span: Span;
  private readonly context: Context;
  private readonly attempts: { readonly span: Span; readonly startTime: number }[] = [];

  constructor(
    private readonly tracer: Tracer,
    private readonly propagator: TextMapPropagator | undefined,
    private readonly contents: SpanContents | undefined,
    parent: Context,
    { url, method }: RequestHead,
    private readonly record: RequestRecord,
    route: string,
  ) {
    // The query is left out because it can hold a key. The span is named by its route, however the path was spelt.
    const path = url.split('?', 1)[0];
    const attributes = { 'http.request.method': method, 'http.route': route, 'url.path': path, 'url.scheme': 'http' };
    this.span = tracer.startSpan(
      `${method} ${route}`,
      { kind: SpanKind.SERVER, startTime: record.time, attributes },
      parent,
    );
    this.context = trace.setSpan(parent, this.span);
    this.id = this.span.spanContext().traceId;
    this.wantsContent = contents !== undefined && this.span.isRecording();
  }

  startAttempt(provider: Parameters<RequestTrace['startAttempt']>[0]): Record<string, string> {
    const startTime = Date.now();
    const span = this.tracer.startSpan(operationOf(this.record), { kind: SpanKind.CLIENT, startTime }, this.context);
    if (span.isRecording()) span.setAttributes(providerAttributes(provider));
    this.attempts.push({ span, startTime });
    const headers = {};
    this.propagator?.inject(trace.setSpan(this.context, span), headers, defaultTextMapSetter);
    return headers;
  }

  finish(): void {
    const { record } = this;
    if (!this.span.isRecording()) return;
    if (this.content !== undefined) this.attach(this.content);
    let endTime = record.time + record.durationMs;
    for (const [i, { span, startTime }] of this.attempts.entries()) {
      const attempt = record.attempts[i];
      if (attempt === undefined) continue;
      const isLast = i === this.attempts.length - 1;
      const firstContentMs =
        isLast && record.firstTokenMs !== undefined ? record.time + record.firstTokenMs - startTime : undefined;
      span.updateName(`${operationOf(record)} ${attempt.model}`);
      span.setAttributes(attemptAttributes(record, attempt, firstContentMs));
      if (hasFailed(attempt)) span.setStatus({ code: SpanStatusCode.ERROR });
      span.end(startTime + attempt.durationMs);
      // Start times are whole milliseconds, so the parent is extended to keep a child from seeming to outlast it.
      endTime = Math.max(endTime, startTime + attempt.durationMs);
    }
    this.span.setAttributes(requestAttributes(record));
    if (record.level === 'warn') this.span.setStatus({ code: SpanStatusCode.ERROR, message: record.error?.message });
    this.span.end(endTime);
    // The queues now hold what they have room for. A destination that takes no content must not keep it alive.
    if (this.wantsContent) for (const { span } of [{ span: this.span }, ...this.attempts]) this.contents?.delete(span);
  }

  /** The messages go on the last attempt, or on the request if it had none, as with a cache hit. */
  private attach(content: TraceContent): void {
    const identity = identityAttributes(this.record, content);
    const spans = [this.span, ...this.attempts.slice(0, this.record.attempts.length).map(({ span }) => span)];
    for (const span of spans)
      this.contents?.set(span, span === spans.at(-1) ? { ...identity, ...contentAttributes(content) } : identity);
    this.content = undefined;
  }
}
