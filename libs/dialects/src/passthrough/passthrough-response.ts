import { GatewayError, malformedResponse, type ByteList, type Usage } from '@sluice/core';
import type { SseEvent, StreamCodec } from '@sluice/streaming';
import type { ResponseContext, ParsedResponse } from '../client-request';
import { checkStrayText, readErrorReport, readStreamError } from '../errors/error-report';
import { bodyNotAnObject, eventNotAnObject, unfinishedStream } from '../errors/response-errors';
import { parseObject, textOf, type JsonObject } from '../json/json-value';
import { PASSTHROUGH_ENDPOINTS, type CostFactors, type PassthroughEndpoint } from './passthrough-endpoints';

/**
 * Checks that a 200 response holds a JSON object that reports no error. `read` returns the usage, and throws if the
 * object has the wrong shape.
 */
export function readJsonResponse(
  body: ByteList,
  context: ResponseContext,
  read: (response: JsonObject) => Usage | undefined,
): ParsedResponse {
  const response = parseObject(body.read((bytes) => bytes.toString()));
  if (response === undefined) return { failure: bodyNotAnObject(body) };
  // A stored response that failed has an `error` field, but fetching it has still succeeded.
  const report =
    typeof response.id === 'string' && response.object === 'response' ? undefined : readErrorReport(response);
  try {
    return report === undefined ? { body, usage: read(response) } : { failure: context.classifyError(report) };
  } catch (thrown) {
    return { failure: GatewayError.from(thrown) };
  }
}

/** Reads a JSON response from the passthrough endpoint that has this path. */
export function readPassthroughResponse(
  body: ByteList,
  path: string,
  factors: CostFactors,
  context: ResponseContext,
): ParsedResponse {
  const endpoint = Object.values(PASSTHROUGH_ENDPOINTS).find((known) => known.path === path) as PassthroughEndpoint;
  return readJsonResponse(body, context, (response): Usage => {
    if (!endpoint.isValidResponse(response)) throw malformedResponse('is not of the expected shape');
    return endpoint.readUsage(response, factors) ?? endpoint.estimateUsage(factors);
  });
}

/** Observes a stream of images, speech or a transcript, and relays it unchanged. */
export class PassthroughObserver implements StreamCodec {
  contentEvents = 0;
  ended = false;
  private completed = 0;
  private reported: Usage | undefined = undefined;

  constructor(
    private readonly endpoint: PassthroughEndpoint,
    private readonly factors: CostFactors,
    private readonly context: ResponseContext,
  ) {}

  get finished(): boolean {
    return this.ended || this.completed >= this.factors.count;
  }

  get usage(): Usage | undefined {
    return this.reported ?? (this.contentEvents === 0 ? undefined : this.endpoint.estimateUsage(this.factors));
  }

  event({ name, data, text, unterminated }: SseEvent): string {
    if (data.startsWith('[DONE]')) {
      this.ended = this.contentEvents > 0;
      return this.ended ? text : '';
    }
    const event = parseObject(data);
    if (name === 'error' || readErrorReport(event) !== undefined)
      throw this.context.classifyError(readStreamError(data));
    if (event === undefined && (unterminated || name === 'ping')) return '';
    if (event === undefined) throw eventNotAnObject();
    this.contentEvents++;
    if (this.endpoint.lastEvent?.test(textOf(event.type) || name)) this.completed++;
    if (event.usage) this.reported = this.endpoint.readUsage(event, this.factors) ?? this.reported;
    return text;
  }

  stray(text: string): void {
    checkStrayText(text, this.context);
  }

  close(): string {
    if (this.finished) return '';
    throw unfinishedStream(false, this.contentEvents);
  }
}
