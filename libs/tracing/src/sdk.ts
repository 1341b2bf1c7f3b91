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
import { BasicTracerProvider, type SpanExporter } from '@opentelemetry/sdk-trace-base';
import type { TraceDestination, TracingConfig } from '@sluice/config';
import { Throttle, type RequestHead, type RequestRecord, type RequestTrace } from '@sluice/core';
import { RequestSpans } from './request-spans';
import type { SpanCounts } from './span-counts';
import { SpanQueue, type SpanContents } from './span-queue';

const WARN_EVERY_MS = 60_000;

const logger = new Logger('tracing');

/** Wraps OpenTelemetry's SDK. No instrumentation or context manager is registered, so only the spans have a cost. */
export class Sdk {
  private readonly tracer: Tracer;

  private constructor(
    private readonly provider: BasicTracerProvider,
    private readonly propagator: TextMapPropagator | undefined,
    private readonly contents: SpanContents | undefined,
  ) {
    this.tracer = provider.getTracer('sluice');
  }

  static async load({ destinations, propagates }: TracingConfig, counts: Map<string, SpanCounts>): Promise<Sdk> {
    logFaults();
    const contents: SpanContents | undefined = destinations.some(({ takesContent }) => takesContent)
      ? new WeakMap()
      : undefined;
    const queues: SpanQueue[] = [];
    for (const destination of destinations) {
      const queue = new SpanQueue(await exporterFor(destination), destination.takesContent ? contents : undefined);
      counts.set(destination.name, queue.counts);
      queues.push(queue);
    }
    const provider = new BasicTracerProvider({
      resource: defaultResource()
        .merge(resourceFromAttributes({ 'service.name': 'sluice' }))
        .merge(detectResources({ detectors: [envDetector] })),
      spanProcessors: queues,
    });
    return new Sdk(provider, propagates ? new W3CTraceContextPropagator() : undefined, contents);
  }

  start(request: RequestHead, record: RequestRecord, route: string): RequestTrace {
    const parent = this.propagator?.extract(ROOT_CONTEXT, request.headers, defaultTextMapGetter) ?? ROOT_CONTEXT;
    return new RequestSpans(this.tracer, this.propagator, this.contents, parent, request, record, route);
  }

  finish(record: RequestRecord): void {
    if (record.trace instanceof RequestSpans) record.trace.finish();
  }

  /** Exports the remaining spans and shuts down. */
  close(): Promise<void> {
    return this.provider.shutdown().catch((error: unknown) => logger.warn(notSent(error)));
  }
}

/** An exporter reads the process's variables as it is made, so for that moment they are replaced by its own. */
async function exporterFor({ protocol, variables }: TraceDestination): Promise<SpanExporter> {
  const { OTLPTraceExporter } = await exporterModule(protocol);
  const saved = Object.entries(process.env).filter(([name]) => name.startsWith('OTEL_EXPORTER_OTLP_'));
  for (const [name] of saved) delete process.env[name];
  for (const [name, value] of Object.entries(variables)) process.env[name] = value.reveal();
  try {
    return new OTLPTraceExporter();
  } finally {
    for (const name of Object.keys(variables)) delete process.env[name];
    Object.assign(process.env, Object.fromEntries(saved));
  }
}

function exporterModule(
  protocol: TraceDestination['protocol'],
): Promise<{ OTLPTraceExporter: new () => SpanExporter }> {
  switch (protocol) {
    case 'http/protobuf':
      return import('@opentelemetry/exporter-trace-otlp-proto');
    case 'http/json':
      return import('@opentelemetry/exporter-trace-otlp-http');
    case 'grpc':
      return import('@opentelemetry/exporter-trace-otlp-grpc');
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
