import {
  GatewayError,
  estimateTokens,
  estimatedUsage,
  malformedResponse,
  type ByteList,
  type Usage,
} from '@sluice/core';
import type { SseEvent, StreamCodec } from '@sluice/streaming';
import type { AttemptContext, ParsedResponse } from '../client-request';
import { bodyNotAnObject, eventNotAnObject, filteredResponse, unfinishedStream } from '../errors/response-errors';
import { checkStrayText, readErrorReport, readStreamError } from '../errors/error-report';
import { objectOf, objectsOf, parseObject, textOf, type JsonObject } from '../json/json-value';
import { fromLatin1, toLatin1 } from '../latin1';
import { readJsonResponse } from '../passthrough/passthrough-response';
import { streamUsage } from '../stream-usage';
import { isObjectId } from '../text/object-ids';
import { tierOf, withExtras, type Extras } from '../usage-fields';
import { itemKeys, responseKeys } from './references';
import { finalResponse, finishOf } from './response-status';
import { responsesFailure } from './responses-error';
import { keepAliveEvent } from './responses-events';
import { readResponsesExtras, readResponsesUsage, withHostedCall } from './responses-usage';

/** The approximate size of a delta event without its text, for estimates. */
const ENVELOPE = 220;

/** Checks that a 200 holds a response object, and reads its usage. The client gets the same bytes. */
export function readResponseObject(body: ByteList, inputTokens: number, context: AttemptContext): ParsedResponse {
  const response = parseObject(body.read((bytes) => bytes.toString()));
  if (response === undefined) return { failure: bodyNotAnObject(body) };
  const usage = readResponsesUsage(response);
  try {
    const isFiltered = finishOf(response, context) === 'content_filter';
    if (isFiltered && context.filterFallsBack && objectsOf(response.output).length === 0) throw filteredResponse();
  } catch (thrown) {
    return { failure: GatewayError.from(thrown), usage };
  }
  for (const key of responseKeys(response)) context.issued(key);
  recordStored(response, context);
  if (usage !== undefined) return { body, usage };
  const estimate = estimatedUsage(inputTokens, estimateTokens(JSON.stringify(response.output).length));
  return { body, usage: withExtras(estimate, readResponsesExtras(response)) };
}

/** Reads the acknowledgement of a background response, which is billed when it ends, whatever its initial status. */
export function readQueuedResponse(body: ByteList, context: AttemptContext): ParsedResponse {
  return readJsonResponse(body, context, (response) => {
    if (!recordStored({ id: response.id }, context)) throw malformedResponse('has no id');
    for (const key of responseKeys(response)) context.issued(key);
    return undefined;
  });
}

function recordStored({ id, store }: JsonObject, context: AttemptContext): boolean {
  const isStored = store !== false && isObjectId(id);
  if (isStored) context.made('response', id);
  return isStored;
}

/** Observes a Responses stream and relays it unchanged. Deltas are not parsed. */
export class ResponsesObserver implements StreamCodec {
  contentEvents = 0;
  finished = false;
  ended = false;
  private reported: Usage | undefined = undefined;
  private extras: Extras = {};
  private contentLength = 0;
  private sawStrayText = false;
  /**
   * The response's identity and sequence number, so that an error from the gateway can continue the provider's stream.
   */
  private response = { id: '', created_at: 0 as unknown, model: '' };
  private sequence = 0;

  constructor(
    private readonly inputTokens: number,
    private readonly context: AttemptContext,
  ) {}

  get usage(): Usage | undefined {
    const { reported, finished, contentEvents, contentLength, extras } = this;
    return reported ?? streamUsage({ reported, finished, contentEvents, contentLength, extras }, this.inputTokens);
  }

  event({ name, data, text, unterminated }: SseEvent): string {
    if (name.endsWith('.delta') && !unterminated && data.endsWith('}')) return this.relayDelta(data, text);
    if (data.startsWith('[DONE]')) this.ended = true;
    if (this.ended || name === 'ping') return '';
    const event = parseObject(fromLatin1(data));
    if (name === 'error' || readErrorReport(event) !== undefined)
      throw this.context.classifyError(readStreamError(data));
    if (event === undefined && unterminated) return '';
    if (event === undefined) throw eventNotAnObject();
    const type = textOf(event.type) || name;
    if (type.endsWith('.delta')) return this.relayDelta(data, text);
    this.observe(type, event);
    this.sequence = typeof event.sequence_number === 'number' ? event.sequence_number + 1 : this.sequence + 1;
    return text;
  }

  stray(text: string): void {
    this.sawStrayText = true;
    checkStrayText(text, this.context);
  }

  close(): string {
    if (this.finished) return '';
    throw unfinishedStream(this.sawStrayText, this.contentEvents);
  }

  failure(error: GatewayError): string {
    return toLatin1(responsesFailure(error, this.response, this.sequence));
  }

  /** The heartbeat reuses the next sequence number, since the provider's numbers are relayed unchanged. */
  heartbeat(): string {
    return keepAliveEvent(this.sequence);
  }

  private relayDelta(data: string, text: string): string {
    this.sequence++;
    this.contentEvents++;
    this.contentLength += Math.max(data.length - ENVELOPE, 0);
    return text;
  }

  private observe(type: string, event: JsonObject): void {
    const { context } = this;
    const final = finalResponse(type, event);
    if (final !== undefined) {
      this.reported = readResponsesUsage(final, this.extras.tools);
      if (this.reported === undefined) this.extras = readResponsesExtras(final, this.extras.tools);
      const isFiltered = finishOf(final, context) === 'content_filter';
      if (isFiltered && context.filterFallsBack && this.contentEvents === 0) throw filteredResponse();
      for (const key of responseKeys(final)) context.issued(key);
      this.finished = this.ended = true;
    } else if (type === 'response.created') {
      const { id, created_at, model, service_tier } = objectOf(event.response);
      this.extras = { serviceTier: tierOf(service_tier) };
      this.response = { id: textOf(id), created_at, model: textOf(model) };
      recordStored(objectOf(event.response), context);
    } else if (type === 'response.output_item.done') {
      this.contentEvents++;
      this.extras = { ...this.extras, tools: withHostedCall(this.extras.tools, objectOf(event.item)) };
      for (const key of itemKeys(objectOf(event.item))) context.issued(key);
    } else if (type === 'response.output_item.added' && objectOf(event.item).type !== 'message') {
      // Reasoning counts as content from its start, since it may be hidden and take minutes.
      this.contentEvents++;
    }
  }
}
