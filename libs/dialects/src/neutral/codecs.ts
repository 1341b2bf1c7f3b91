import type { GatewayError, SafetyField, Usage } from '@sluice/core';
import type { ResponseContext, AttemptContext, CallPlan } from '../client-request';
import type { ApiRoute, Destination, Platform } from '../destination';
import type { Input } from '../json/json-input';
import type { JsonObject } from '../json/json-value';
import type { EncoderOptions } from '../response-format';
import type { Conversation } from './conversation';
import type { Block, Finish, Reply } from './reply';

/** How a response ended, as reported to the client. */
export interface Outcome {
  readonly finish: Finish;
  readonly usage: Usage;
}

/** Writes a reply in a client's dialect: either as one body, or as stream events while its blocks arrive. */
export interface Encoder {
  /** True if the last event repeats the whole response, so that the reply must keep its text. */
  readonly keepsText: boolean;
  readonly needsObjectArguments: boolean;
  writeBody(reply: Reply, outcome: Outcome): string;
  start(reply: Reply): string;
  open(block: Block): string;
  delta(block: Block, text: string): string;
  close(block: Block): string;
  end(reply: Reply, outcome: Outcome): string;
  /** `failure` and `heartbeat` are for dialects in which those events depend on what has already been sent. */
  failure?(error: GatewayError): string;
  heartbeat?(): string;
}

/** Reads a provider's response into a reply. Each method throws if its input reports an error. */
export interface Decoder {
  /** True once the provider has signaled the end of the stream. */
  readonly ended: boolean;
  readBody(response: JsonObject): void;
  event(data: JsonObject, name: string): void;
  /** Adds any buffered output to the reply. */
  flush?(): void;
}

/** A client's request in canonical form, with the options for encoding its response. */
export interface ReadRequest {
  readonly conversation: Conversation;
  readonly encoder: EncoderOptions;
}

export type ClientCodec = (request: Input, destination: Destination, context: AttemptContext) => ReadRequest;

/** Everything that the gateway knows about one of the API formats that providers speak. */
export interface ProviderDialect {
  /** True if events carry a tool call's arguments as an object, which must be kept as raw JSON. */
  readonly objectArguments: boolean;
  /** True if the model can be asked for JSON whose keys are not listed in a schema. */
  readonly freeFormJson: boolean;
  /** Returns the request body. Throws an `unsuited` error if the destination does not support the conversation. */
  write(conversation: Conversation, destination: Destination, stream: boolean): object;
  decoder(reply: Reply, context: ResponseContext): Decoder;
  /** How a stream is split into events. The default is server-sent events. */
  readonly framing?: CallPlan['framing'];
  /** Absent if the dialect cannot count the tokens of a translated request. */
  readonly tokenCounter?: TokenCounter;
  /** Returns true if a provider on this platform enforces the safety field. Absent if the dialect has no such fields. */
  enforces?(field: SafetyField, platform: Platform): boolean;
}

/** A provider's route for counting a request's input tokens. */
export interface TokenCounter {
  readonly route: ApiRoute;
  /** Returns the body to count, given the body that `write` made for generating. */
  write(request: JsonObject, destination: Destination): object;
  /** The field of the response that holds the count. */
  readonly countField: string;
}
