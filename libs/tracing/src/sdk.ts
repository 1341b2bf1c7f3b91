import { Logger } from '@nestjs/common';
import {
  DiagLogLevel,
  ROOT_CONTEXT,
  defaultTextMapGetter,
  diag,
  type TextMapPropagator,
  type Tracer,
} from '@opentelemetry/api';
import { W3CTraceContextPropagator, setGlobalErrorHandler } from '@opentelemetry/core';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor, type SpanExporter } from '@opentelemetry/sdk-trace-base';
import type { TracingConfig } from '@sluice/config';
import { Throttle, type RequestHead, type RequestRecord, type RequestTrace } from '@sluice/core';
import { RequestSpans } from './request-spans';

const WARN_EVERY_MS = 60_000;

const logger = new Logger('tracing');

/** Wraps OpenTelemetry's SDK. No instrumentation or context manager is registered, so only the spans have a cost. */
export class Sdk {
  private readonly tracer: Tracer;

  private constructor(
    private readonly provider: BasicTracerProvider,
    private readonly propagator: TextMapPropagator | undefined,
  ) {
    this.tracer = provider.getTracer('sluice');
  }

  static async load({ protocol, propagates }: TracingConfig): Promise<Sdk> {
    logFaults();
    const provider = new BasicTracerProvider({
      resource: defaultResource()
        .merge(resourceFromAttributes({ 'service.name': 'sluice' }))
        .merge(detectResources({ detectors: [envDetector] })),
      spanProcessors: [new BatchSpanProcessor(await exporterFor(protocol))],
    });
    return new Sdk(provider, propagates ? new W3CTraceContextPropagator() : undefined);
  }

  start(request: RequestHead, record: RequestRecord, route: string): RequestTrace {
    const parent = this.propagator?.extract(ROOT_CONTEXT, request.headers, defaultTextMapGetter) ?? ROOT_CONTEXT;
    return new RequestSpans(this.tracer, this.propagator, parent, request, record, route);
  }

  finish(record: RequestRecord): void {
    if (record.trace instanceof RequestSpans) record.trace.finish();
  }

  /** Exports the remaining spans and shuts down. */
  close(): Promise<void> {
    return this.provider.shutdown().catch((error: unknown) => logger.warn(notSent(error)));
  }
}

async function exporterFor(protocol: TracingConfig['protocol']): Promise<SpanExporter> {
  switch (protocol) {
    case 'http/protobuf':
      return new (await import('@opentelemetry/exporter-trace-otlp-proto')).OTLPTraceExporter();
    case 'http/json':
      return new (await import('@opentelemetry/exporter-trace-otlp-http')).OTLPTraceExporter();
    case 'grpc':
      return new (await import('@opentelemetry/exporter-trace-otlp-grpc')).OTLPTraceExporter();
  }
}

/** By default the SDK does not report an invalid environment variable, a full queue or a collector that is down. */
function logFaults(): void {
  const [sdkWarnings, exportWarnings] = [new Throttle(WARN_EVERY_MS), new Throttle(WARN_EVERY_MS)];
  const relay = (message: string): void => {
    if (sdkWarnings.allow()) logger.warn(`OpenTelemetry says: ${String(message).slice(0, 300)}`);
  };
  diag.setLogger({ error: relay, warn: relay, info: relay, debug: relay, verbose: relay }, DiagLogLevel.WARN);
  setGlobalErrorHandler((error) => {
    if (exportWarnings.allow()) logger.warn(notSent(error));
  });
}

/** Reports only the error's code, since its message can hold the collector's URL or response. */
function notSent(error: unknown): string {
  const { code, name } = Object(error) as Partial<NodeJS.ErrnoException>;
  return `Spans could not be sent to the collector, and are lost (${code ?? name}).`;
}
