import type { Vendor } from '@sluice/catalog';
import type { FailureKind } from '@sluice/core';
import type { Platform, RequestQuirks } from '@sluice/dialects';

/** Classifies a failure as `kind`, whatever its status, if the error's code or message matches. */
export interface FailureRule {
  readonly kind: FailureKind;
  readonly code?: RegExp;
  readonly message?: RegExp;
}

/** Everything that is specific to one vendor. Adding a compatible vendor takes only a new preset. */
export interface Preset extends Vendor, Partial<RequestQuirks> {
  /** Absent for OpenAI and OpenAI-compatible vendors. */
  readonly platform?: Platform;
  /** True if the vendor has the Responses API as well as Chat Completions. */
  readonly responses?: boolean;
  /** True if the vendor has the Responses API and no Chat Completions. */
  readonly onlyResponses?: boolean;
  /** Present if the vendor serves Claude through the Messages API, and its other models through OpenAI's API. */
  readonly claude?: Pick<Preset, 'headers' | 'keyHeader'>;
  readonly headers?: Readonly<Record<string, string>>;
  /** The header that carries the bare key, in place of a bearer token. */
  readonly keyHeader?: string;
  /** True if the vendor has no `GET /models`, or lists models there that cannot be called. */
  readonly unlisted?: boolean;
  readonly failureRules?: readonly FailureRule[];
}

/** For vendors that know only the older field name. Some silently ignore the newer one, which leaves the output uncapped. */
const MAX_TOKENS = { max_completion_tokens: 'max_tokens' };

const ANTHROPIC_FAILURE_RULES: readonly FailureRule[] = [
  // Anthropic reports an empty or capped account as a 400.
  {
    kind: 'misconfigured',
    message: /^Your credit balance is too low|^You have reached your specified (?:workspace )?API usage limits/,
  },
  { kind: 'content_filter', message: /^Output blocked by content filtering policy/ },
];

const GOOGLE_FAILURE_RULES: readonly FailureRule[] = [
  // A file that the client named can get a 403, which would otherwise count against the gateway's key.
  { kind: 'request', message: /permission to access the File|Cannot fetch content from the provided URL/ },
  // Google reports a region or an account that may not use the API as a 400.
  { kind: 'misconfigured', code: /^(?:API_KEY_\w+|FAILED_PRECONDITION|BILLING_DISABLED)$/ },
];

const ROWS: Record<string, Preset> = {
  openai: { baseUrl: 'https://api.openai.com/v1', variablePrefix: 'OPENAI', responses: true },
  'openai-compatible': { keyless: true },
  // Azure lists base models, while calls need the names of deployments.
  azure: { variablePrefix: 'AZURE_OPENAI', keyHeader: 'api-key', unlisted: true, responses: true },
  azure_ai: {
    variablePrefix: 'AZURE_AI',
    showsRouteInUrl: true,
    keyHeader: 'api-key',
    unlisted: true,
    responses: true,
    claude: { keyHeader: 'x-api-key', headers: { 'anthropic-version': '2023-06-01' } },
    failureRules: [
      { kind: 'not_found', code: /^(?:DeploymentNotFound|unknown_model|unavailable_model)$/ },
      ...ANTHROPIC_FAILURE_RULES,
    ],
  },
  anthropic: {
    platform: 'anthropic',
    baseUrl: 'https://api.anthropic.com',
    variablePrefix: 'ANTHROPIC',
    keyHeader: 'x-api-key',
    headers: { 'anthropic-version': '2023-06-01' },
    failureRules: ANTHROPIC_FAILURE_RULES,
  },
  gemini: {
    platform: 'gemini',
    baseUrl: 'https://generativelanguage.googleapis.com',
    variablePrefix: 'GEMINI',
    keyHeader: 'x-goog-api-key',
    failureRules: GOOGLE_FAILURE_RULES,
  },
  vertex: {
    platform: 'vertex',
    baseUrl: 'https://{region}-aiplatform.googleapis.com',
    defaultRegion: 'global',
    regionUrls: {
      global: 'https://aiplatform.googleapis.com',
      us: 'https://aiplatform.us.rep.googleapis.com',
      eu: 'https://aiplatform.eu.rep.googleapis.com',
    },
    variablePrefix: 'VERTEX',
    keyHeader: 'x-goog-api-key',
    keyless: true,
    failureRules: [...GOOGLE_FAILURE_RULES, ...ANTHROPIC_FAILURE_RULES],
  },
  bedrock: {
    platform: 'bedrock',
    baseUrl: 'https://bedrock-runtime.{region}.amazonaws.com',
    variablePrefix: 'BEDROCK',
    keyless: true,
    // Bedrock reports both an unknown model and an exhausted quota as a 400.
    failureRules: [
      { kind: 'not_found', message: /^The provided model identifier is invalid|on-demand throughput isn.t supported/ },
      { kind: 'rate_limit', code: /^(?:ServiceQuotaExceeded|[Tt]hrottling)Exception$/ },
      { kind: 'timeout', code: /^[Mm]odelTimeoutException$/ },
    ],
  },
  cerebras: { baseUrl: 'https://api.cerebras.ai/v1', variablePrefix: 'CEREBRAS' },
  // This vendor refuses unknown fields, and reports a stream's usage without being asked.
  databricks: {
    variablePrefix: 'DATABRICKS',
    showsRouteInUrl: true,
    unlisted: true,
    streamOptions: false,
    renamedFields: MAX_TOKENS,
    base64Embeddings: false,
    failureRules: [
      { kind: 'rate_limit', message: /^REQUEST_LIMIT_EXCEEDED/ },
      { kind: 'misconfigured', message: /^Invalid (?:access )?token/i },
      { kind: 'content_filter', message: /(?:input|output)_guardrail/ },
    ],
  },
  deepseek: {
    baseUrl: 'https://api.deepseek.com',
    variablePrefix: 'DEEPSEEK',
    renamedFields: MAX_TOKENS,
    failureRules: [{ kind: 'content_filter', message: /^Content Exists Risk/i }],
  },
  fireworks: { baseUrl: 'https://api.fireworks.ai/inference/v1', variablePrefix: 'FIREWORKS' },
  groq: { baseUrl: 'https://api.groq.com/openai/v1', variablePrefix: 'GROQ', base64Embeddings: false },
  llamacpp: { baseUrl: 'http://localhost:8080/v1', variablePrefix: 'LLAMACPP', keyless: true },
  minimax: {
    baseUrl: 'https://api.minimax.io/v1',
    variablePrefix: 'MINIMAX',
    // The vendor can send these codes inside a 200 response.
    failureRules: [
      { kind: 'misconfigured', code: /^(?:1004|1008|2049)$/ },
      { kind: 'rate_limit', code: /^(?:1002|1039)$/ },
      { kind: 'content_filter', code: /^(?:1026|1027)$/ },
      { kind: 'request', code: /^2013$/ },
    ],
  },
  // This vendor returns 422 for any unknown field, and reports a stream's usage without being asked.
  mistral: {
    baseUrl: 'https://api.mistral.ai/v1',
    variablePrefix: 'MISTRAL',
    streamOptions: false,
    renamedFields: { ...MAX_TOKENS, seed: 'random_seed' },
    base64Embeddings: false,
  },
  'nvidia-nim': {
    baseUrl: 'https://integrate.api.nvidia.com/v1',
    variablePrefix: 'NVIDIA_NIM',
    renamedFields: MAX_TOKENS,
  },
  ollama: { baseUrl: 'http://localhost:11434/v1', variablePrefix: 'OLLAMA', keyless: true, renamedFields: MAX_TOKENS },
  openrouter: {
    baseUrl: 'https://openrouter.ai/api/v1',
    variablePrefix: 'OPENROUTER',
    // This vendor's moderation returns 403, which would otherwise count against the gateway's key.
    failureRules: [{ kind: 'content_filter', message: /requires moderation|was flagged/i }],
  },
  oracle: {
    baseUrl: 'https://inference.generativeai.{region}.oci.oraclecloud.com/openai/v1',
    variablePrefix: 'ORACLE',
    unlisted: true,
  },
  perplexity: {
    baseUrl: 'https://api.perplexity.ai',
    variablePrefix: 'PERPLEXITY',
    showsRouteInUrl: true,
    onlyResponses: true,
    unlisted: true,
    renamedFields: MAX_TOKENS,
  },
  sambanova: { baseUrl: 'https://api.sambanova.ai/v1', variablePrefix: 'SAMBANOVA' },
  together: { baseUrl: 'https://api.together.xyz/v1', variablePrefix: 'TOGETHER', renamedFields: MAX_TOKENS },
  vllm: { baseUrl: 'http://localhost:8000/v1', variablePrefix: 'VLLM', keyless: true },
  voyage: {
    baseUrl: 'https://api.voyageai.com/v1',
    variablePrefix: 'VOYAGE',
    showsRouteInUrl: true,
    unlisted: true,
    retrievalFormat: 'voyage',
    // This vendor reports an unknown model as a 400.
    failureRules: [
      { kind: 'not_found', message: /^Model \S+ is not supported/ },
      { kind: 'context_overflow', message: /too many tokens|max allowed tokens per submitted batch/ },
    ],
  },
  xai: { baseUrl: 'https://api.x.ai/v1', variablePrefix: 'XAI' },
  zai: {
    baseUrl: 'https://api.z.ai/api/paas/v4',
    variablePrefix: 'ZAI',
    renamedFields: MAX_TOKENS,
    // This vendor reports an empty or locked account as a 429, and an unknown model as a 400.
    failureRules: [
      { kind: 'misconfigured', code: /^(?:111[0-3]|1121|1309)$/ },
      { kind: 'content_filter', code: /^1301$/ },
      { kind: 'not_found', code: /^1211$/ },
    ],
  },
};

export const PRESETS: ReadonlyMap<string, Preset> = new Map(Object.entries(ROWS));
