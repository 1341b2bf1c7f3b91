import type { Attributes } from '@opentelemetry/api';
import {
  ENDPOINTS,
  totalInput,
  type AttemptRecord,
  type NanoUsd,
  type RequestRecord,
  type TraceContent,
} from '@sluice/core';

export type TextAttributes = Readonly<Record<string, string>>;

/** The providers whose name in OpenTelemetry's GenAI conventions differs from their `type`. */
const PROVIDER_NAMES: Readonly<Record<string, string>> = {
  azure: 'azure.ai.openai',
  bedrock: 'aws.bedrock',
  gemini: 'gcp.gemini',
  mistral: 'mistral_ai',
  vertex: 'gcp.vertex_ai',
  xai: 'x_ai',
};

export function operationOf({ endpoint }: RequestRecord): string {
  return ENDPOINTS[endpoint].traceOperation ?? endpoint;
}

/** A client's disconnect does not count as a failure of the provider. */
export function hasFailed({ outcome }: AttemptRecord): boolean {
  return outcome !== 'ok' && outcome !== 'cancelled';
}

/** Like the log, spans get only the fields listed here. Only attempts carry tokens, so that a sum counts them once. */
export function requestAttributes(record: RequestRecord): Attributes {
  return {
    'http.response.status_code': record.status,
    'error.type': record.level === 'warn' ? record.error?.code : undefined,
    'sluice.request_id': record.id,
    'sluice.client_request_id': record.clientRequestId,
    'sluice.key_id': record.keyId,
    'sluice.team': record.team,
    'sluice.tags': record.tags && [...record.tags],
    'sluice.model': record.model,
    'sluice.outcome': record.outcome,
    'sluice.cache': record.details?.cache,
    'sluice.error_code': record.error?.code,
    'sluice.cost_usd': dollars(record.cost),
  };
}

export function providerAttributes({ type, baseUrl }: { type: string; baseUrl: string }): Attributes {
  const { hostname, port, protocol } = new URL(baseUrl);
  return {
    'gen_ai.provider.name': PROVIDER_NAMES[type] ?? type,
    'server.address': hostname,
    'server.port': Number(port || (protocol === 'https:' ? 443 : 80)),
  };
}

/** `firstContentMs` is absent unless this attempt streamed. */
export function attemptAttributes(
  record: RequestRecord,
  attempt: AttemptRecord,
  firstContentMs: number | undefined,
): Attributes {
  const { outcome } = attempt;
  const usage = record.endpoint === 'mcp' ? undefined : attempt.usage;
  return {
    'gen_ai.operation.name': operationOf(record),
    ...(record.endpoint === 'mcp' ? mcpAttributes(attempt) : { 'gen_ai.request.model': attempt.model }),
    'gen_ai.request.stream': record.stream || undefined,
    'gen_ai.response.time_to_first_chunk':
      firstContentMs === undefined ? undefined : Math.max(firstContentMs, 0) / 1000,
    'gen_ai.usage.input_tokens': usage && totalInput(usage),
    'gen_ai.usage.cache_read.input_tokens': usage?.cacheRead,
    'gen_ai.usage.cache_write.input_tokens': usage?.cacheWrite,
    'gen_ai.usage.output_tokens': usage && usage.output + usage.reasoning,
    'gen_ai.usage.reasoning.output_tokens': usage?.reasoning,
    'http.response.status_code': attempt.status,
    'error.type': hasFailed(attempt) ? (attempt.errorCode ?? outcome) : undefined,
    'sluice.provider': attempt.provider,
    'sluice.provider_request_id': attempt.providerRequestId,
    'sluice.outcome': outcome,
    'sluice.repairs': attempt.repairs && [...attempt.repairs],
    'sluice.usage_estimated': usage?.estimated,
    'sluice.attempt_cost_usd': dollars(attempt.cost),
  };
}

/** An attempt at an MCP server has the tool as its model, or else the method. */
function mcpAttributes({ model }: AttemptRecord): Attributes {
  const isTool = model !== 'prompts/get' && model !== 'resources/read';
  return isTool ? { 'mcp.method.name': 'tools/call', 'gen_ai.tool.name': model } : { 'mcp.method.name': model };
}

/** Langfuse and Phoenix read `user.id` and `session.id`. Datadog is sure to keep only attributes under `gen_ai`. */
export function identityAttributes({ endUser }: RequestRecord, { conversation }: TraceContent): TextAttributes {
  return defined({
    'user.id': endUser,
    'gen_ai.user.id': endUser,
    'session.id': conversation,
    'gen_ai.conversation.id': conversation,
  });
}

export function contentAttributes({ system, input, output, isTruncated, isToolCall }: TraceContent): TextAttributes {
  return defined({
    'gen_ai.system_instructions': system,
    [isToolCall ? 'gen_ai.tool.call.arguments' : 'gen_ai.input.messages']: input,
    [isToolCall ? 'gen_ai.tool.call.result' : 'gen_ai.output.messages']: output,
    'sluice.content': isTruncated ? 'truncated' : 'whole',
  });
}

function defined(attributes: Readonly<Record<string, string | undefined>>): TextAttributes {
  return Object.fromEntries(Object.entries(attributes).filter(([, value]) => value !== undefined)) as TextAttributes;
}

function dollars(cost: NanoUsd | undefined): number | undefined {
  return cost === undefined ? undefined : cost / 1e9;
}
