import type { ByteList, CreatedObject, GatewayError, RequestHeaders, StreamedBody, Usage } from '@sluice/core';
import type { StreamCodec } from '@sluice/streaming';
import type { ApiRoute, Destination, ProviderDialectName } from './destination';
import type { VectorsJob } from './embeddings/vector';
import type { ErrorReport } from './errors/error-report';
import type { RequestBody } from './request-body';
import type { ResponseFormat } from './response-format';
import type { HistoryFacts } from './responses/history-facts';

/** A store of values that one tenant's earlier requests saved for its later ones. Any entry may have been evicted. */
export interface TenantMemory {
  /** One lookup must end before the next begins, because the worker thread waits for one reply at a time. */
  recall(keys: readonly string[]): Promise<(string | undefined)[]>;
  remember(key: string, value: string): void;
}

/** What the response parsers need from the current attempt. */
export interface ResponseContext {
  /** True if a response that a content filter emptied counts as a failure, so that the request can fall back. */
  readonly filterFallsBack: boolean;
  /** Classifies an error that the provider reported inside a 200 response. */
  classifyError(report: ErrorReport): GatewayError;
}

/** What the codecs need from the current attempt. */
export interface AttemptContext extends ResponseContext {
  readonly request: { readonly id: string; readonly time: number };
  readonly clientHeaders: RequestHeaders;
  readonly maxResponseSize: number;
  readonly memory: TenantMemory;
  /** Records that only this provider holds the state that `key` refers to. */
  issued(key: string): void;
  /** Records that the provider now stores this object for the principal. */
  made(kind: CreatedObject['kind'], id: string, facts?: object): void;
}

/** The result of reading a non-streaming response. A failure may have usage too, since providers bill some failures. */
export type ParsedResponse =
  | { readonly body: ByteList; readonly usage: Usage | undefined; readonly failure?: undefined }
  | { readonly failure: GatewayError; readonly usage?: Usage };

interface PlanBase {
  readonly route: ApiRoute;
  /** The comma-separated names of what was omitted or changed because the provider would reject it. */
  readonly dropped?: string;
  /** True if the plan's bodies are new buffers, which take memory in addition to the client's body. */
  readonly rewritten?: boolean;
  /** The approximate number of request bytes that the plan keeps in memory until the response ends. */
  readonly retainedBytes?: number;
}

/** A request to a provider route that belongs to no dialect. */
export interface HttpCall {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** The path, relative to the provider's base URL. */
  readonly path: string;
  readonly query?: string;
  /** True if Azure's date-versioned API puts this path under the model's deployment. */
  readonly isPerModel?: boolean;
  /** A streamed body that is sent instead of the plan's body. */
  readonly upload?: StreamedBody;
}

/** How a provider's response is read. `bytes` are relayed as they arrive, and `text` is relayed once it is complete. */
export type Reading =
  | { readonly as: 'json' }
  | { readonly as: 'events'; readonly codec: StreamCodec }
  | { readonly as: 'bytes' | 'text'; readonly usage: Usage | undefined };

/** The usage to expect of a request whose token counts do not determine it. */
export interface ExpectedUsage {
  readonly usage: Usage;
  readonly times: number;
  readonly isBatch?: boolean;
  /** The usage that a budget must have room for, if that is more than `usage`. */
  readonly most?: Usage;
  /** The usage to bill if the provider received the request and never responded, for work that is priced per unit. */
  readonly usageIfNoResponse?: Usage;
}

/** A request to a provider, and the way to read its response. */
export interface CallPlan extends PlanBase {
  readonly body: ByteList;
  /** The client's headers that are forwarded to the provider. */
  readonly headers?: ReadonlyMap<string, string>;
  /** Matches the provider's headers that are relayed to the client. */
  readonly relayedHeaders?: RegExp;
  /** The billable provider guardrail that this request runs, by its name in a price's `tools`. */
  readonly billedGuardrail?: string;
  /** Describes `codec` and `readResponse`. Without it, the response cannot be read on another thread. */
  readonly format?: ResponseFormat;
  /** Present if the response is streamed. */
  readonly codec?: StreamCodec;
  /** How the stream is split into events. The default is server-sent events, and `aws` is Amazon's binary event stream. */
  readonly framing?: 'sse' | 'aws';
  /** Present if the route is `other`. */
  readonly http?: HttpCall;
  /** Chooses how to read the response from its lower-case content type, on routes where the type varies. May throw. */
  readonly reading?: (contentType: string) => Reading;
  readResponse(body: ByteList): ParsedResponse;
}

/** The part of a plan that reads its response. */
export interface FormatReader {
  readonly format: ResponseFormat;
  readonly codec: StreamCodec | undefined;
  readonly readResponse: CallPlan['readResponse'];
}

/** A plan that a dialect has made, which always has a format. */
export type DialectPlan = CallPlan & FormatReader;

/** Several requests to a provider, whose responses are joined into one. */
export interface SplitPlan extends PlanBase {
  readonly bodies: readonly ByteList[];
  /**
   * Reads the response to one of the requests, and returns its usage. Throws if the response is invalid. A large
   * response is given to `runJob`.
   */

  readPart(index: number, body: ByteList, runJob: VectorsJob): Usage | Promise<Usage>;
  join(usage: Usage): ByteList;
}

export type Plan = CallPlan | SplitPlan;

/** State that a request refers to and that only one provider holds. */
export interface ProviderState {
  /** The dialect in which providers issue such state. */
  readonly dialect: ProviderDialectName;
  /**
   * The keys, as passed to `AttemptContext.issued`. The first key that is still known identifies the provider.
   */
  readonly keys: readonly string[];
  /** The request field that refers to the state. */
  readonly param: string;
  /** True if the state is only reasoning, which another provider can do without. */
  readonly dispensable: boolean;
  /** True if the reasoning comes with a compacted conversation, which only its issuer can read. */
  readonly isCompacted?: boolean;
}

/** A client's request, scanned but not parsed. */
export interface ClientRequest {
  /** Absent if the request has no JSON body. */
  readonly body?: RequestBody;
  readonly model: string;
  readonly estimatedInputTokens: number;
  readonly stream: boolean;
  /** The most output tokens that the response can have, summed over all choices. Absent if the request has no cap. */
  readonly outputCap: number | undefined;
  /** OpenAI's cap on each choice for a request that has no cap. Absent if that is the model's maximum output. */
  readonly defaultCap?: number;
  /** The number of choices requested, if the API can return several. */
  readonly choices?: number;
  /** The client's identifier for its end user. */
  readonly endUser: string | undefined;
  /** The requested service tier, by its name in prices. */
  readonly serviceTier?: string;
  /** The name of a field in which the request asks the provider itself to fall back to other models. */
  readonly otherModels?: string;
  /** True if the API has a `metadata` field of its own, whether or not the response is stored. */
  readonly takesMetadata?: boolean;
  /** The client's identifier for the conversation, if the body has one. */
  readonly conversationKey?: string;
  /** The id of the destination that signed the latest reasoning in the request. */
  readonly lastIssuer?: string;
  readonly state?: ProviderState;
  /** Present in a Responses request. */
  readonly history?: HistoryFacts;
  /** True if the request may refer to a file or a stored response, whose owner must be checked. */
  readonly mayReferToObjects?: boolean;
  /** True if the provider keeps working after it responds, and bills the work when it ends. */
  readonly isJob?: boolean;
  readonly expected?: ExpectedUsage;
  /**
   * Plans what to send in one attempt, always starting from the client's own bytes. Fails as `unsuited` if the
   * destination does not support the request.
   */
  plan(destination: Destination, context: AttemptContext): Plan | Promise<Plan>;
}
