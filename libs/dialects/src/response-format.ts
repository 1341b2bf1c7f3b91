import type { ProviderDialectName } from './destination';
import type { Encoding, VectorShape } from './embeddings/vector';
import type { ToolNames } from './neutral/tool-names';
import type { CostFactors } from './passthrough/passthrough-endpoints';

interface Generated {
  readonly stream: boolean;
  readonly inputTokens: number;
}

/**
 * How a provider's response is read. A format is plain data, so a plan can be made on one thread and its response read
 * on another.
 */
export type ResponseFormat =
  | ({ readonly type: 'chat' } & Generated & ChatStreamRequest)
  | ({ readonly type: 'messages' } & Generated)
  | ({ readonly type: 'responses'; readonly isJob: boolean } & Generated)
  | { readonly type: 'compaction'; readonly inputTokens: number }
  | ({ readonly type: 'gemini'; readonly choices: number } & Generated)
  | ({ readonly type: 'converse'; readonly hidesTrace: boolean } & Generated)
  | ({ readonly type: 'translated' } & TranslationFacts)
  | ({ readonly type: 'embeddings' } & ExpectedEmbeddings)
  | { readonly type: 'count'; readonly field: string; readonly passesThrough: boolean; readonly clientField?: string }
  | { readonly type: 'passthrough'; readonly path: string; readonly factors: CostFactors }
  // The remaining formats change what another format reads.
  | { readonly type: 'invoke' | 'voyage-embeddings' | 'voyage-rerank'; readonly inner: ResponseFormat }
  | { readonly type: 'reshaped-embeddings'; readonly inner: ResponseFormat; readonly shape: VectorShape }
  | { readonly type: 'stops'; readonly inner: ResponseFormat; readonly sequences: readonly string[] };

export interface ChatStreamRequest {
  /** The request's `n`. */
  readonly choices: number;
  /**
   * True if the client asked for the usage chunk. The gateway always asks the provider for it, but relays it only then.
   */
  readonly wantsUsage: boolean;
  readonly inputTokens: number;
}

export interface ExpectedEmbeddings {
  readonly count: number;
  readonly encoding: Encoding;
  readonly estimatedInputTokens: number;
}

/** What an encoder needs to know about its request. It lives as long as the stream, so it holds none of the conversation. */
export type EncoderOptions =
  | { readonly dialect: 'chat'; readonly wantsUsage: boolean; readonly usesFunctions: boolean }
  | { readonly dialect: 'gemini'; readonly showsThoughts: boolean }
  | { readonly dialect: 'messages' | 'converse'; readonly acceptsSignatures: boolean }
  | { readonly dialect: 'responses'; readonly echo: string; readonly keepsItems: boolean };

/** The facts that distinguish one conversation's short tool call ids from another's. */
export interface CallHistory {
  /** A hash of the start of the user's first message. */
  readonly firstMessageHash: string;
  /** The short ids that the conversation has used, which a new call must not repeat. */
  readonly usedIds: ReadonlySet<string>;
}

export interface TranslationFacts {
  /** The provider's dialect. */
  readonly route: ProviderDialectName;
  readonly encoder: EncoderOptions;
  readonly model: string;
  /** The client's tools, by their portable names. */
  readonly tools: ToolNames['originals'];
  readonly issuer: string;
  readonly outputTool: string | undefined;
  /** The stop sequences that the gateway applies, because the provider cannot. */
  readonly stop: readonly string[];
  readonly showsSearch: boolean;
  readonly stream: boolean;
  readonly estimatedInputTokens: number;
  readonly history: CallHistory;
}
