import { GatewayError, type AccountKind } from '@sluice/core';
import { openaiError, type ClientDialect } from '@sluice/dialects';

/** LiteLLM's error `type` for each of the gateway's error codes. */
const TYPES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    invalid_api_key: 'token_not_found_in_db',
    key_revoked: 'token_not_found_in_db',
    key_rotated: 'token_not_found_in_db',
    key_expired: 'expired_key',
    key_blocked: 'auth_error',
    team_blocked: 'auth_error',
    user_blocked: 'auth_error',
    member_blocked: 'auth_error',
    customer_blocked: 'auth_error',
    tag_blocked: 'auth_error',
    not_a_member: 'auth_error',
    role_required: 'auth_error',
    insufficient_quota: 'budget_exceeded',
    store_unavailable: 'no_db_connection',
  }),
);

/** The start of the `type` of a refused model, by the kind of account that refused it. */
const MODEL_REFUSERS: Partial<Record<AccountKind, string>> = {
  user: 'user',
  member: 'team',
  team: 'team',
  organization: 'org',
};

/**
 * The first path segments of LiteLLM's routes. An unmatched request to one of them is for a feature that Sluice lacks.
 */
const LITELLM_ROUTES = new Set([
  ...['key', 'team', 'user', 'model', 'model_group', 'spend', 'global', 'budget', 'customer', 'end_user', 'tag'],
  ...['organization', 'project', 'audit', 'cache', 'utils', 'config', 'credentials', 'guardrails', 'policies'],
  ...['invitation', 'onboarding', 'sso', 'scim', 'login', 'ui', 'get', 'add', 'delete', 'active', 'callbacks'],
  ...['settings', 'routes', 'router', 'fallback', 'access_group', 'provider', 'public', 'prompts', 'health'],
  ...['realtime', 'assistants', 'threads', 'fine_tuning', 'vector_stores', 'vector_store', 'videos', 'containers'],
  ...['ocr', 'search', 'rag', 'skills', 'agents', 'a2a', 'mcp', 'mcp-rest', 'evals', 'interactions', 'queue'],
  ...['anthropic', 'bedrock', 'gemini', 'vertex_ai', 'vertex-ai', 'azure', 'azure_ai', 'cohere', 'mistral', 'vllm'],
  ...['openai', 'engines', 'assemblyai', 'langfuse', 'v1beta', 'apply_guardrail'],
  ...['', 'test', 'docs', 'redoc', 'openapi.json'],
]);

/**
 * Rewrites one of the gateway's errors in LiteLLM's format. A provider's relayed error is unchanged, and an error in a
 * format other than OpenAI's changes only its status.
 */
export function reformat(error: GatewayError, dialect: ClientDialect): GatewayError {
  if (error.relayedBody !== undefined || error.reformattedBody !== undefined) return error;
  const isRequestError = error.kind === 'request';
  const status = isRequestError && error.code === 'model_not_found' ? 400 : error.status;
  if (dialect.errorShape !== 'openai')
    return status === error.status ? error : withStatusAndBody(error, status, undefined);
  const openai = openaiError(error);
  const type = typeOf(error) ?? (status === 401 ? 'auth_error' : status === 429 ? 'throttling_error' : openai.type);
  return withStatusAndBody(error, status, { error: { ...openai, type, code: `${status}`, sluice_code: error.code } });
}

export function unrouted(method: string, path: string): GatewayError | undefined {
  const [first = ''] = path
    .replace(/^\/v[12](?=\/)/, '')
    .slice(1)
    .split('/');
  if (!LITELLM_ROUTES.has(first)) return undefined;
  const message = `${method} ${path} is a route of LiteLLM's that Sluice does not offer. See docs/litellm.md.`;
  return new GatewayError({ kind: 'request', status: 501, code: 'not_implemented', message, final: true });
}

function typeOf({ code, refusedBy }: GatewayError): string | undefined {
  if (code !== 'model_not_allowed') return TYPES.get(code);
  return `${MODEL_REFUSERS[refusedBy?.kind ?? 'key'] ?? 'key'}_model_access_denied`;
}

function withStatusAndBody(error: GatewayError, status: number, body: object | undefined): GatewayError {
  // FastAPI's response to an unknown route has only the `detail` field.
  const detail = error.code === 'unknown_route' ? { detail: 'Not Found' } : {};
  const reformattedBody = body && JSON.stringify({ ...detail, ...body });
  return new GatewayError({ ...error, message: error.message, status, reformattedBody }, error.cause);
}
