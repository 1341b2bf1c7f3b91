import type { ByteList, Endpoint, GatewayError, RequestHeaders } from '@sluice/core';
import type { StreamEncoding } from '@sluice/streaming';
import type { ClientRequest } from './client-request';
import type { ClientDialectName, Destination } from './destination';
import type { PathApi } from './path-api';
import type { BodyLayout } from './text/body-layout';
import type { EventFormat } from './text/event-format';

/** Everything that the gateway knows about one of the API formats that its clients speak. */
export interface ClientDialect {
  readonly name: ClientDialectName;
  /** The endpoints whose bodies are written in this dialect. The first is the one that generates text. */
  readonly endpoints: readonly [Endpoint, ...Endpoint[]];
  /** The `url` of this dialect's requests in a batch input file, without `/v1`. Absent if they cannot be batched. */
  readonly batchPath?: string;
  /** Returns true if a request that matches no route comes from a client of this dialect. */
  recognizes?(url: string, headers: RequestHeaders): boolean;
  /** Present if the dialect's URLs name the model. */
  readonly pathApi?: PathApi;

  /** Validates a body without parsing it, or throws a 400. The result plans each attempt with the dialect's codec. */
  readonly scanRequest: (body: ByteList) => ClientRequest;
  /** Where bodies hold their text and their object ids. */
  readonly layout: BodyLayout;
  /** How stream events carry text. */
  readonly events: EventFormat;
  /** Present if clients do not read streams as server-sent events. */
  readonly streamEncoding?: StreamEncoding;
  readonly systemPrompt: SystemPromptFormat;
  /** Returns the field, or the path `object.field`, that caps the output tokens of a request to this destination. */
  tokenCapField(destination: Destination): string;
  /** True if a provider of this same dialect generates nothing for a cap of zero. Others read zero as no cap. */
  readonly allowsZeroCap: boolean;

  /** The vendor whose error format `errorBody` writes. */
  readonly errorShape: 'openai' | 'anthropic' | 'google' | 'aws';
  /** Returns true if the destination's own errors have that format, so that they can be relayed verbatim. */
  sharesErrorShape(destination: Destination): boolean;
  /** Returns the body of an error response, as one line of JSON. */
  errorBody(error: GatewayError, requestId?: string): string;
  /** Returns a header that an error response needs. */
  errorHeader?(error: GatewayError): [name: string, value: string];
  /** Returns the events that end a failed stream, in latin1. The SDKs treat a stream that merely stops as a success. */
  errorEvent(error: GatewayError, requestId: string): string;
  /** The text that keeps a stream open before its first event. */
  readonly heartbeat: string;
  /** A response header that carries the request's id in addition to `x-request-id`. */
  readonly requestIdHeader: string | undefined;
}

/** Where a request holds its system prompt. */
export interface SystemPromptFormat {
  /** The top-level field, which holds a string or an array. */
  readonly field: string;
  /** Present if the field holds an object instead, with the array in this member. */
  readonly list?: string;
  /** True if the field cannot be a string. */
  readonly isAlwaysArray?: boolean;
  /** Returns the item to put at the start of an array. If absent, each string in the array is prefixed instead. */
  readonly item?: (text: string) => unknown;
}
