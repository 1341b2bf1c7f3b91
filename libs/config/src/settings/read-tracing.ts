import { Secret } from '@sluice/core';
import { variable, type Environment } from '../input/environment';
import type { Settings } from './settings';

const PROTOCOLS = ['http/protobuf', 'http/json', 'grpc'] as const;
const ENDPOINTS = ['OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', 'OTEL_EXPORTER_OTLP_ENDPOINT'];
const CAPTURE = 'OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT';

export interface TraceDestination {
  readonly name: 'otlp' | 'langfuse';
  readonly protocol: (typeof PROTOCOLS)[number];
  /** The `OTEL_EXPORTER_OTLP_*` variables that its exporter is made with, and which no other destination sees. */
  readonly variables: Readonly<Record<string, Secret>>;
  /** True if it gets the prompts and responses of teams that have content logging on. */
  readonly takesContent: boolean;
}

export interface TracingConfig {
  readonly destinations: readonly TraceDestination[];
  /** True if W3C trace context is taken from clients and passed to providers. */
  readonly propagates: boolean;
}

/** Returns the tracing settings, if traces have anywhere to go. */
export function readTracing(
  settings: Settings,
  environment: Environment,
  problems: string[],
  warnings: string[],
): TracingConfig | undefined {
  const lower = (name: string): string | undefined => variable(environment, name)?.toLowerCase();
  if (lower('OTEL_SDK_DISABLED') === 'true') return undefined;
  const given = [readCollector(settings, environment, problems, warnings), readLangfuse(settings, problems)];
  const destinations = given.filter((destination) => destination !== undefined);
  if (destinations.length === 0) return undefined;

  const propagators = (lower('OTEL_PROPAGATORS') ?? 'tracecontext').split(',').map((name) => name.trim());
  const others = propagators.filter((name) => !['tracecontext', 'baggage', 'none'].includes(name));
  if (others.length > 0) warnings.push(`OTEL_PROPAGATORS: only tracecontext is supported, not ${others.join(', ')}.`);
  return { destinations, propagates: propagators.includes('tracecontext') };
}

/**
 * The SDK reads its other variables itself. The ones here are validated because, given a typo, the SDK would silently
 * send to localhost.
 */
function readCollector(
  { otlpEndpoint, otlpProtocol, otlpHeaders, otlpContent }: Settings,
  environment: Environment,
  problems: string[],
  warnings: string[],
): TraceDestination | undefined {
  const lower = (name: string): string | undefined => variable(environment, name)?.toLowerCase();
  const isSet = (name: string): boolean => lower(name) !== undefined;
  const exporter = lower('OTEL_TRACES_EXPORTER');
  const endpoint = ENDPOINTS.find(isSet);
  if (exporter === 'none' || (exporter ?? endpoint ?? otlpEndpoint) === undefined) return undefined;
  if (exporter !== undefined && exporter !== 'otlp') problems.push('OTEL_TRACES_EXPORTER: expected otlp or none');

  const named = ['OTEL_EXPORTER_OTLP_TRACES_PROTOCOL', 'OTEL_EXPORTER_OTLP_PROTOCOL'].find(isSet);
  const protocol =
    named === undefined ? (otlpProtocol ?? PROTOCOLS[0]) : PROTOCOLS.find((known) => known === lower(named));
  if (protocol === undefined) problems.push(`${named}: expected one of ${PROTOCOLS.join(', ')}`);
  const address = endpoint === undefined ? otlpEndpoint?.toLowerCase() : lower(endpoint);
  const isGrpc = protocol === 'grpc';
  if (address !== undefined && !isEndpoint(address, isGrpc))
    problems.push(
      `${endpoint ?? 'SLUICE_OTLP_ENDPOINT'}: expected a URL, such as http://collector:${isGrpc ? 4317 : 4318}`,
    );

  const capture = lower(CAPTURE) ?? 'false';
  const captures = ['true', 'span_only', 'span_and_event'].includes(capture);
  if (!captures && !['false', 'no_content'].includes(capture))
    warnings.push(`${CAPTURE}: no content is sent, since Sluice puts it only in spans. Use SPAN_ONLY or NO_CONTENT.`);
  const own = Object.keys(environment).filter((name) => name.startsWith('OTEL_EXPORTER_OTLP_') && isSet(name));
  const variables: Record<string, Secret> = {
    ...(otlpHeaders && { OTEL_EXPORTER_OTLP_HEADERS: otlpHeaders }),
    ...(otlpEndpoint !== undefined && { OTEL_EXPORTER_OTLP_ENDPOINT: new Secret(otlpEndpoint) }),
    ...Object.fromEntries(own.map((name) => [name, new Secret(variable(environment, name) ?? '')])),
  };
  // The SDK would add this path a second time.
  const base = variables.OTEL_EXPORTER_OTLP_ENDPOINT;
  if (base?.reveal().endsWith('/v1/traces')) variables.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ??= base;
  return protocol && { name: 'otlp', protocol, variables, takesContent: otlpContent ?? captures };
}

function readLangfuse(settings: Settings, problems: string[]): TraceDestination | undefined {
  const { langfuseUrl, langfusePublicKey, langfuseSecretKey, langfuseContent } = settings;
  if (langfuseUrl === undefined) return undefined;
  if (langfusePublicKey === undefined || langfuseSecretKey === undefined) {
    problems.push('SLUICE_LANGFUSE_URL: needs SLUICE_LANGFUSE_PUBLIC_KEY and SLUICE_LANGFUSE_SECRET_KEY');
    return undefined;
  }
  const token = Buffer.from(`${langfusePublicKey.reveal()}:${langfuseSecretKey.reveal()}`).toString('base64');
  return {
    name: 'langfuse',
    protocol: 'http/protobuf',
    variables: {
      OTEL_EXPORTER_OTLP_ENDPOINT: new Secret(`${langfuseUrl.replace(/\/+$/, '')}/api/public/otel`),
      OTEL_EXPORTER_OTLP_HEADERS: new Secret(
        `authorization=${encodeURIComponent(`Basic ${token}`)},x-langfuse-ingestion-version=4`,
      ),
    },
    takesContent: langfuseContent,
  };
}

/** Returns true for a valid OTLP endpoint. A gRPC endpoint may have no scheme. */
function isEndpoint(text: string, isGrpc: boolean): boolean {
  const url = isGrpc && !text.includes('://') ? `https://${text}` : text;
  return /^https?:\/\/\S+$/.test(url) && URL.canParse(url);
}
