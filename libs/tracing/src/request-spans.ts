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
import type { RequestHead, RequestRecord, RequestTrace } from '@sluice/core';
import { attemptAttributes, hasFailed, operationOf, providerAttributes, requestAttributes } from './attributes';

/** A server span for the request, and under it a client span for each attempt. */
export class RequestSpans implements RequestTrace {
  readonly id: string;
  private readonly span: Span;
  private readonly context: Context;
  private readonly attempts: { readonly span: Span; readonly startTime: number }[] = [];

  constructor(
    private readonly tracer: Tracer,
    private readonly propagator: TextMapPropagator | undefined,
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
  }
}
