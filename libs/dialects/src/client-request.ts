import type { ByteList, GatewayError, MadeObject, StreamedBody, Usage } from '@sluice/core';
import type { StreamCodec } from '@sluice/streaming';
import type { ApiRoute, Destination, ProviderDialectName } from './destination';
import type { ErrorReport } from './errors/error-report';
import type { RequestBody } from './request-body';

export type RequestHeaders = Readonly<Record<string, string | string[] | undefined>>;

/** What one tenant's earlier requests left for its later ones. Anything in it may have been forgotten. */
export interface Memory {
  recall(keys: readonly string[]): Promise<(string | undefined)[]>;
  remember(key: string, value: string): void;
}

/** What the codecs need from the attempt that they serve. */
export interface AttemptContext {
  readonly request: { readonly id: string; readonly time: number };
  readonly clientHeaders: RequestHeaders;
  readonly maxResponseSize: number;
  readonly memory: Memory;
  /** Whether an answer that a content filter emptied counts as a failure, so that it can fall back. */
  readonly filterFallsBack: boolean;
  /** Decides whose fault an error inside a 200 is. */
  blame(report: ErrorReport): GatewayError;
  /** Notes that this provider alone holds the state behind `key`. */
  issued(key: string): void;
  /** Notes that the provider now keeps this for the caller. */
  made(kind: MadeObject['kind'], id: string, facts?: object): void;
}

export type AnswerContext = Pick<AttemptContext, 'filterFallsBack' | 'blame'>;

/** Either may have usage: a provider bills some of its failures. */
export type WholeAnswer =
  | { readonly body: ByteList; readonly usage: Usage | undefined; readonly failure?: undefined }
  | { readonly failure: GatewayError; readonly usage?: Usage };

interface PlanBase {
  readonly route: ApiRoute;
  /** What was left out or changed because the provider would refuse it, with commas between the names. */
  readonly dropped?: string;
  /** Its bodies were written afresh, and so take memory besides the client's. */
  readonly rewritten?: boolean;
  /** About how much of the request it keeps in memory until the response has ended. */
  readonly retainedBytes?: number;
}

/** A call to a route that no dialect names. */
export interface HttpCall {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Under the provider's base URL. */
  readonly path: string;
  readonly query?: string;
  /** Azure's dated API has it under the deployment. */
  readonly isPerModel?: boolean;
  /** It is sent in place of the plan's body. */
  readonly upload?: StreamedBody;
}

/** How an answer is read. `bytes` are relayed as they come, and `text` once it is whole. */
export type Reading =
  | { readonly as: 'json' }
  | { readonly as: 'events'; readonly codec: StreamCodec }
  | { readonly as: 'bytes' | 'text'; readonly usage: Usage | undefined };

/** The most that a request may use, where its tokens do not say. */
export interface Expected {
  readonly usage: Usage;
  readonly times: number;
  readonly isBatch?: boolean;
  /** What a budget must have room for, if that is more than `usage`. */
  readonly most?: Usage;
  /** What to bill if the provider got the request and its response never came, for work that is sold by the unit. */
  readonly unanswered?: Usage;
}

/** One call to a provider, and the way to read its answer. */
export interface CallPlan extends PlanBase {
  readonly body: ByteList;
  /** The client's headers that go on to the provider. */
  readonly headers?: ReadonlyMap<string, string>;
  /** The provider's headers that go on to the client. */
  readonly relayedHeaders?: RegExp;
  /** A provider's guardrail that this call runs and that is billed, under its name in a price's `tools`. */
  readonly billedGuardrail?: string;
  /** Present if the answer is streamed. */
  readonly codec?: StreamCodec;
  /** How the stream is split into events. The default is server-sent events, and `aws` is Amazon's binary event stream. */
  readonly framing?: 'sse' | 'aws';
  /** Present with the route `other`. */
  readonly http?: HttpCall;
  /** For a route whose answer says what it is. It is given the content type in lower case, and may throw. */
  readonly reading?: (contentType: string) => Reading;
  readAnswer(body: ByteList): WholeAnswer;
}

/** Several calls whose answers make one. */
export interface BatchPlan extends PlanBase {
  readonly bodies: readonly ByteList[];
  /** Gives what that call cost. Throws if its answer is not a good one. */
  readPart(index: number, body: ByteList): Usage;
  join(usage: Usage): ByteList;
}

export type Plan = CallPlan | BatchPlan;

/** Something that a request refers to and only one provider has. */
export interface ProviderState {
  /** The dialect in which providers issue such state. */
  readonly dialect: ProviderDialectName;
  /** As given to `AttemptContext.issued`. The first that is remembered names the provider. */
  readonly keys: readonly string[];
  /** The field that refers to it. */
  readonly param: string;
  /** It is only reasoning, which a provider of another dialect can do without. */
  readonly dispensable: boolean;
}

/** A client's request, scanned but not parsed. */
export interface ClientRequest {
  /** Absent if it has no JSON. */
  readonly body?: RequestBody;
  readonly model: string;
  readonly estimatedInputTokens: number;
  readonly stream: boolean;
  /** The most tokens that its answer can have, over all choices. Absent if it has no cap. */
  readonly outputCap: number | undefined;
  /** The cap on each choice that OpenAI applies to a request that has none, if it is not the model's longest response. */
  readonly defaultCap?: number;
  /** How many answers it asks for, if it can ask for several. */
  readonly choices?: number;
  /** The client's name for its own user. */
  readonly endUser: string | undefined;
  /** The service tier that it asks for, as prices name it. */
  readonly serviceTier?: string;
  /** A field in which it asks the provider itself to fall back to other models. */
  readonly otherModels?: string;
  /** True if the API has a `metadata` field of its own, whether or not the response is stored. */
  readonly takesMetadata?: boolean;
  /** The client's own name for the conversation, if the body has one. */
  readonly conversationKey?: string;
  /** The destination that signed the latest reasoning in it. */
  readonly lastIssuer?: string;
  readonly state?: ProviderState;
  /** It may name a file or a stored response, whose owner must be checked. */
  readonly namesObjects?: boolean;
  /** The provider goes on working after it has answered, and is paid when that ends. */
  readonly isJob?: boolean;
  readonly expected?: Expected;
  /** It has to be parsed even for a target of its own dialect, and then waits for the gateway's memory of conversations. */
  readonly recallsItems?: boolean;
  /**
   * What to send in one attempt. It always starts from the client's own bytes. Fails as `unsuited`
   * if this destination cannot take the request.
   */
  plan(destination: Destination, context: AttemptContext): Plan | Promise<Plan>;
}
