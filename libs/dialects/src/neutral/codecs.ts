import type { GatewayError, SafetyField, Usage } from '@sluice/core';
import type { AnswerContext, AttemptContext, CallPlan } from '../client-request';
import type { ApiRoute, Destination, Platform } from '../destination';
import type { Input } from '../json/json-input';
import type { JsonObject } from '../json/json-value';
import type { Conversation } from './conversation';
import type { Block, Finish, Reply } from './reply';

/** How an answer ended, as its client is told. */
export interface Outcome {
  readonly finish: Finish;
  readonly usage: Usage;
}

/** Writes a reply in a client's dialect: all at once, or as the text of events while its blocks come. */
export interface Encoder {
  /** Its last event repeats the whole answer. */
  readonly keepsText: boolean;
  readonly needsObjectArguments: boolean;
  whole(reply: Reply, outcome: Outcome): string;
  start(reply: Reply): string;
  open(block: Block): string;
  delta(block: Block, text: string): string;
  close(block: Block): string;
  end(reply: Reply, outcome: Outcome): string;
  /** For dialects in which these depend on what has been sent. */
  failure?(error: GatewayError): string;
  heartbeat?(): string;
}

/** Reads a provider's answer into a reply. Each method throws the failure that its input reports. */
export interface Decoder {
  /** The provider has said that nothing follows. */
  readonly ended: boolean;
  whole(answer: JsonObject): void;
  event(data: JsonObject, name: string): void;
  /** Hands over whatever it has held back. */
  flush?(): void;
}

/** A client's request as a conversation, and the way to answer it. */
export interface ReadRequest {
  readonly conversation: Conversation;
  /** It must keep nothing of the conversation's content, since it lives as long as the stream. */
  readonly encoder: Encoder;
}

export type ClientCodec = (request: Input, destination: Destination, context: AttemptContext) => ReadRequest;

/** Everything that the gateway knows about one of the API formats that providers speak. */
export interface ProviderDialect {
  /** Its events give a call's arguments as an object, which must not be parsed. */
  readonly objectArguments: boolean;
  /** It can be asked for JSON whose keys no schema lists. */
  readonly freeFormJson: boolean;
  /** Throws an `unsuited` error if the destination cannot take the conversation. */
  write(conversation: Conversation, destination: Destination, stream: boolean): object;
  decoder(reply: Reply, context: AnswerContext): Decoder;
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
