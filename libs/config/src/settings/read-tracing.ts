import { variable, type Environment } from '../input/environment';

const PROTOCOLS = ['http/protobuf', 'http/json', 'grpc'] as const;
const ENDPOINTS = ['OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', 'OTEL_EXPORTER_OTLP_ENDPOINT'];

export interface TracingConfig {
  readonly protocol: (typeof PROTOCOLS)[number];
  /** True if W3C trace context is taken from clients and passed to providers. */
  readonly propagates: boolean;
}

/**
 * Returns the tracing settings, if OpenTelemetry's variables ask for traces. The SDK reads its other variables itself.
 * The ones here are validated because, given a typo, the SDK would silently send to localhost.
 */
export function readTracing(
  environment: Environment,
  problems: string[],
  warnings: string[],
): TracingConfig | undefined {
  const lower = (name: string): string | undefined => variable(environment, name)?.toLowerCase();
  const isSet = (name: string): boolean => lower(name) !== undefined;
  const exporter = lower('OTEL_TRACES_EXPORTER');
  const endpoint = ENDPOINTS.find(isSet);
  if (lower('OTEL_SDK_DISABLED') === 'true' || exporter === 'none' || (exporter ?? endpoint) === undefined)
    return undefined;
  if (exporter !== undefined && exporter !== 'otlp') problems.push('OTEL_TRACES_EXPORTER: expected otlp or none');

  const named = ['OTEL_EXPORTER_OTLP_TRACES_PROTOCOL', 'OTEL_EXPORTER_OTLP_PROTOCOL'].find(isSet);
  const protocol = named === undefined ? PROTOCOLS[0] : PROTOCOLS.find((known) => known === lower(named));
  if (protocol === undefined) problems.push(`${named}: expected one of ${PROTOCOLS.join(', ')}`);
  if (endpoint !== undefined && !isEndpoint(lower(endpoint) ?? '', protocol === 'grpc'))
    problems.push(`${endpoint}: expected a URL, such as http://collector:${protocol === 'grpc' ? 4317 : 4318}`);

  const propagators = (lower('OTEL_PROPAGATORS') ?? 'tracecontext').split(',').map((name) => name.trim());
  const others = propagators.filter((name) => !['tracecontext', 'baggage', 'none'].includes(name));
  if (others.length > 0) warnings.push(`OTEL_PROPAGATORS: only tracecontext is supported, not ${others.join(', ')}.`);
  return protocol && { protocol, propagates: propagators.includes('tracecontext') };
}

/** Returns true for a valid OTLP endpoint. A gRPC endpoint may have no scheme. */
function isEndpoint(text: string, isGrpc: boolean): boolean {
  const url = isGrpc && !text.includes('://') ? `https://${text}` : text;
  return /^https?:\/\/\S+$/.test(url) && URL.canParse(url);
}
