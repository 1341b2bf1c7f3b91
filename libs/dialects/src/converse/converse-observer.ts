import {
  ByteList,
  GatewayError,
  estimateTokens,
  estimatedUsage,
  malformedResponse,
  type Counts,
  type Usage,
} from '@sluice/core';
import type { SseEvent, StreamCodec } from '@sluice/streaming';
import type { ParsedResponse, ResponseContext } from '../client-request';
import { readErrorReport, readStreamError } from '../errors/error-report';
import { bodyNotAnObject, eventNotAnObject, filteredResponse, unfinishedStream } from '../errors/response-errors';
import { parseTree } from '../json/json-tree';
import { isObject, objectOf, objectsOf, parseObject, textOf } from '../json/json-value';
import { writeJson } from '../json/raw-json';
import { fromLatin1, toLatin1 } from '../latin1';
import { streamUsage } from '../stream-usage';
import { readConverseUsage, withServerCall } from './converse-usage';

const FILTERED = /^(?:content_filtered|guardrail_intervened|refusal)$/;

interface ObservedRequest {
  readonly inputTokens: number;
  /** True if the guardrail is the operator's, so that its trace is not the client's to see. */
  readonly hidesTrace: boolean;
}

/** Checks that a 200 response holds a message, and reads its usage. */
export function readConverseResponse(
  body: ByteList,
  request: ObservedRequest,
  context: ResponseContext,
): ParsedResponse {
  const text = body.read((bytes) => bytes.toString());
  const response = parseObject(text);
  if (response === undefined) return { failure: bodyNotAnObject(body) };
  const { message } = objectOf(response.output);
  const blocks = objectsOf(objectOf(message).content);
  const tools = blocks.reduce<Counts | undefined>(
    (calls, { toolUse }) => withServerCall(calls, objectOf(toolUse)),
    undefined,
  );
  const usage = readConverseUsage(response, tools);
  const failed = (failure: GatewayError): ParsedResponse => ({ failure, usage });
  const report = readErrorReport(response, response.output === undefined);
  if (report !== undefined) return failed(context.classifyError(report));
  if (!isObject(message)) return failed(malformedResponse('has no message'));
  if (typeof response.stopReason !== 'string') return failed(malformedResponse('does not say how it ended'));
  if (context.filterFallsBack && blocks.length === 0 && FILTERED.test(response.stopReason))
    return failed(filteredResponse());
  return {
    body: request.hidesTrace && 'trace' in response ? ByteList.of(Buffer.from(withoutTrace(text))) : body,
    usage: usage ?? estimatedUsage(request.inputTokens, estimateTokens(JSON.stringify(blocks).length)),
  };
}

/** Watches a Converse stream for usage, errors and the end, and relays its payloads as server-sent events. */
export class ConverseObserver implements StreamCodec {
  contentEvents = 0;
  finished = false;
  ended = false;
  private contentLength = 0;
  private reported: Usage | undefined = undefined;
  private tools: Counts | undefined = undefined;
  /** The events from `messageStop` on, which are held back until the request has been settled. */
  private readonly lastEvents = new Map<string, string>();

  constructor(
    private readonly request: ObservedRequest,
    private readonly context: ResponseContext,
  ) {}

  get usage(): Usage | undefined {
    const { reported, finished, contentEvents, contentLength, tools } = this;
    const progress = { reported, finished, contentEvents, contentLength, extras: { tools } };
    return streamUsage(progress, this.request.inputTokens) ?? reported;
  }

  event({ name, data }: SseEvent): string {
    if (name === 'error') throw this.context.classifyError(readStreamError(data));
    const event = parseObject(data);
    if (event === undefined || !/^\w{1,64}$/.test(name)) throw eventNotAnObject();
    if (name === 'contentBlockDelta' || name === 'contentBlockStart') {
      const { text, toolUse, reasoningContent } = objectOf(event.delta);
      this.contentEvents++;
      this.contentLength += textOf(text ?? objectOf(toolUse).input ?? objectOf(reasoningContent).text).length;
      this.tools = withServerCall(this.tools, objectOf(objectOf(event.start).toolUse));
    } else if (name === 'metadata') {
      this.reported = readConverseUsage(event, this.tools);
      this.ended = this.finished;
    } else if (name === 'messageStop' && typeof event.stopReason === 'string') {
      if (this.context.filterFallsBack && this.contentEvents === 0 && FILTERED.test(event.stopReason))
        throw filteredResponse();
      this.finished = true;
    }
    const shown = this.request.hidesTrace && 'trace' in event ? toLatin1(withoutTrace(fromLatin1(data))) : data;
    const text = `event: ${name}\ndata: ${shown.replace(/[\r\n]/g, ' ')}\n\n`;
    if (!this.finished || (name !== 'messageStop' && name !== 'metadata')) return text;
    this.lastEvents.set(name, text);
    return '';
  }

  stray(): void {
    throw malformedResponse('is not an event stream');
  }

  close(): string {
    if (!this.finished) throw unfinishedStream(false, this.contentEvents);
    return [...this.lastEvents.values()].join('');
  }
}

function withoutTrace(json: string): string {
  const tree = parseTree(json);
  tree.delete('trace');
  return writeJson(tree);
}
