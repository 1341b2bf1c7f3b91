/** What the rest of the gateway needs to know about an endpoint. Its routes are in the inference library. */
export interface EndpointSpec {
  /** The dialect in which its clients expect errors and heartbeats. */
  readonly dialect: 'chat' | 'responses' | 'messages' | 'gemini' | 'converse';
  /** True if a request is a list of messages, which the semantic cache can search. */
  readonly isConversation: boolean;
  /** True if the response cache may store its responses. */
  readonly isCacheable: boolean;
  /** True if a target's `defaults` and `drop` settings apply to its requests. */
  readonly takesTargetEdits: boolean;
  /** True if a request's body is a prompt that the content log keeps. */
  readonly hasPrompt: boolean;
  /** True if a prompt may be given as token ids, which guardrails cannot read. */
  readonly acceptsTokenIds: boolean;
  /** True if a response can hold text for output guardrails to check. */
  readonly hasTextResponse: boolean;
  /** True if its requests use no tokens. They need no budget, and do not affect a target's health or latency. */
  readonly isUnmetered: boolean;
  /** For a token count, the response's field that holds the count. The gateway estimates it if the provider cannot. */
  readonly countField?: string;
  /** OpenTelemetry's name for the operation, where that differs from the endpoint's name. */
  readonly traceOperation?: string;
}

const DEFAULTS: EndpointSpec = {
  dialect: 'chat',
  isConversation: false,
  isCacheable: false,
  takesTargetEdits: false,
  hasPrompt: true,
  acceptsTokenIds: true,
  hasTextResponse: true,
  isUnmetered: false,
  countField: undefined,
  traceOperation: undefined,
};

const CONVERSATION = {
  isConversation: true,
  isCacheable: true,
  takesTargetEdits: true,
  acceptsTokenIds: false,
} as const;

const COUNT = { hasPrompt: false, acceptsTokenIds: false, hasTextResponse: false, isUnmetered: true } as const;

const EMBEDDINGS = { isCacheable: true, takesTargetEdits: true, hasTextResponse: false } as const;

function withDefaults(differences: Partial<EndpointSpec> = {}): EndpointSpec {
  return { ...DEFAULTS, ...differences };
}

/** Every kind of request that the gateway records. The keys are the `endpoint` of logs, metrics and the ledger. */
export const ENDPOINTS = {
  chat: withDefaults(CONVERSATION),
  responses: withDefaults({ ...CONVERSATION, dialect: 'responses', traceOperation: 'chat' }),
  messages: withDefaults({ ...CONVERSATION, dialect: 'messages', traceOperation: 'chat' }),
  count_tokens: withDefaults({ ...COUNT, dialect: 'messages', countField: 'input_tokens' }),
  embeddings: withDefaults(EMBEDDINGS),
  generate_content: withDefaults({ ...CONVERSATION, dialect: 'gemini' }),
  count_content_tokens: withDefaults({ ...COUNT, dialect: 'gemini', countField: 'totalTokens' }),
  embed_content: withDefaults({ ...EMBEDDINGS, dialect: 'gemini', traceOperation: 'embeddings' }),
  converse: withDefaults({ ...CONVERSATION, dialect: 'converse', traceOperation: 'chat' }),
  completions: withDefaults({ isCacheable: true, takesTargetEdits: true, traceOperation: 'text_completion' }),
  moderations: withDefaults({ isCacheable: true, takesTargetEdits: true, hasTextResponse: false }),
  rerank: withDefaults({ isCacheable: true, takesTargetEdits: true }),
  images: withDefaults({ takesTargetEdits: true }),
  speech: withDefaults({ takesTargetEdits: true, hasTextResponse: false }),
  transcriptions: withDefaults(),
  realtime: withDefaults({ hasPrompt: false, hasTextResponse: false }),
  files: withDefaults({ hasPrompt: false }),
  batches: withDefaults({ hasPrompt: false }),
  compact: withDefaults({ dialect: 'responses', acceptsTokenIds: false }),
  stored_responses: withDefaults(),
  conversations: withDefaults({ hasPrompt: false }),
  raw: withDefaults(),
  /** A message to an MCP server. Its routes are in the mcp library. */
  mcp: withDefaults({ traceOperation: 'execute_tool' }),
  /** The bill for a batch or a background response that has ended. */
  job: withDefaults(),
  /** The model list, which a controller serves. */
  models: withDefaults(),
  /** Any other controller's route, or a request that matched no route. */
  other: withDefaults(),
} as const;

export type Endpoint = keyof typeof ENDPOINTS;
