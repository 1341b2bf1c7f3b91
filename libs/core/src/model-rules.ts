/** The reasoning effort levels, from lowest to highest. */
export const EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;

export type Effort = (typeof EFFORTS)[number];

/** The kinds of input that a model can read. */
export const MODALITIES = ['text', 'image', 'pdf', 'audio', 'video'] as const;

export type Modality = (typeof MODALITIES)[number];

/** The allowed values of each rule that is an enumeration. */
export const RULE_CHOICES = {
  family: ['claude', 'other'],
  api: ['chat', 'prefer-responses', 'responses'],
  reasoning: ['none', 'effort', 'budget'],
  sampling: ['all', 'temperature-or-top-p', 'none'],
  structuredOutput: ['native', 'native-without-tools', 'tool'],
  promptCache: ['none', 'markers', 'auto'],
  callIds: ['any', 'portable', 'nine-characters'],
  toolSchemas: ['any', 'object-root', 'plain-references', 'no-references'],
  tokenCapField: ['either', 'max_tokens', 'max_completion_tokens'],
  effortField: ['reasoning_effort', 'reasoning'],
  embeddings: ['batch', 'single', 'cohere'],
} as const;

type Choice<Rule extends keyof typeof RULE_CHOICES> = (typeof RULE_CHOICES)[Rule][number];

/**
 * What one model supports. The model-facts library has the rules of known models, and a target's `rules` override them.
 */
export interface ModelRules {
  /** The model's vendor, since Bedrock passes some settings to a model in the vendor's own format. */
  readonly family: Choice<'family'>;
  /**
   * For a provider that has both OpenAI APIs, which one requests are translated into, and whether Chat works at all.
   */
  readonly api: Choice<'api'>;
  readonly maxOutputTokens: number | undefined;
  /** The most tokens that the prompt and the response can have together. */
  readonly contextWindow: number | undefined;
  /** The kinds of input that the model is known to read. No request is refused because of this list. */
  readonly inputModalities: readonly Modality[];
  /** False if the model is known to call no tools. No request is refused because of this rule. */
  readonly functionTools: boolean;
  /** In Chat, the only field that the model accepts as its token cap. With `either`, neither is known to be refused. */
  readonly tokenCapField: Choice<'tokenCapField'>;
  /** Optional top-level fields that the model refuses, such as `top_p`, by their names in the provider's dialect. */
  readonly droppedFields: readonly string[];
  /** In Converse, whether a model other than Claude takes its effort as `reasoning_effort` or as `reasoning.effort`. */
  readonly effortField: Choice<'effortField'>;
  /** True if the model refuses its own earlier thinking once the system prompt, tools or messages before it change. */
  readonly boundThinking: boolean;
  /** The most tools in one Chat request. */
  readonly maxTools: number | undefined;
  /** True if the provider can search the web for this model, with its dialect's own search tool. */
  readonly webSearch: boolean;
  /** Whether the model's reasoning is controlled by an effort level or by a token budget. */
  readonly reasoning: Choice<'reasoning'>;
  /** The effort levels that the model accepts. If they include `none`, its reasoning can be turned off. */
  readonly efforts: readonly Effort[];
  /** True if, in Chat, the model needs its earlier reasoning sent back as `reasoning_content`. */
  readonly replayReasoning: boolean;
  /** True if, in Gemini, the model rejects a tool call that has no signature. */
  readonly signedCalls: boolean;
  readonly sampling: Choice<'sampling'>;
  readonly stopSequences: boolean;
  /** With `tool`, a schema is sent as a tool that the model must call. */
  readonly structuredOutput: Choice<'structuredOutput'>;
  readonly forcedTools: boolean;
  /** With `any`, no form is known to be refused. A translation still writes portable ids. */
  readonly callIds: Choice<'callIds'>;
  /**
   * What the model requires of a tool's schema. Every value except `any` includes one object at the root, which a
   * translation always writes. `plain-references` is Moonshot's subset, and `no-references` is Nova's.
   */
  readonly toolSchemas: Choice<'toolSchemas'>;
  /** True if the provider refuses a tool call that has no result. A translation always adds the missing results. */
  readonly pairedCalls: boolean;
  /** True if only an assistant message may follow tool results. */
  readonly resultsAlone: boolean;
  /** True if system messages may stay where they are in the conversation. */
  readonly systemTurns: boolean;
  /** True if the conversation may end with an assistant message. */
  readonly prefill: boolean;
  /** True if the provider fetches an image that is given as a URL. */
  readonly webMedia: boolean;
  /** With `auto`, a request that has no cache marker gets one at its end. */
  readonly promptCache: Choice<'promptCache'>;
  /** True if the model accepts `max_completion_tokens`, `prompt_cache_key` and the other OpenAI-specific fields. */
  readonly openaiFields: boolean;
  /** The prefixes of the `anthropic-beta` values that the model rejects. */
  readonly droppedBetas: readonly string[];
  /** The format of an embeddings request at Vertex or Bedrock. `embeddingBatch` is the most inputs in one request. */
  readonly embeddings: Choice<'embeddings'>;
  readonly embeddingBatch: number;
}
