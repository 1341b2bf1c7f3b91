import { Injectable } from '@nestjs/common';
import { ByteList, type EndpointSpec } from '@sluice/core';
import { BETWEEN_TEXTS, eventFormatOf, readText, readTextEvent, type EventFormat } from '@sluice/dialects';
import { ContentLog, Excerpt } from '@sluice/ledger';
import { SseFramer, type SseEvent } from '@sluice/streaming';
import type { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import type { RoutedRequest } from '../call/routed-request';
import { CodecThread } from '../thread/codec-thread';
import type { Middleware, Next } from './middleware';
import { TraceCapture } from './trace-capture';

/** Stores the prompts and responses of teams that have content logging on, after any redaction by guardrails. */
@Injectable()
export class ContentLogMiddleware implements Middleware {
  constructor(
    private readonly contentLog: ContentLog,
    private readonly thread: CodecThread,
  ) {}

  servesEndpoint({ hasPrompt }: EndpointSpec): boolean {
    return hasPrompt;
  }

  appliesTo({ principal }: Call, { json }: RoutedRequest): boolean {
    return principal.logsContent && json !== undefined;
  }

  async handle(call: Call, routed: RoutedRequest, next: Next): Promise<ResponseBody> {
    const prompt = new Excerpt(call.settings.maxContentSize);
    for (const piece of (await this.thread.job(call, 'withoutCredentials', routed.json?.body as ByteList)).pieces)
      prompt.add(piece);
    const capture = call.record.trace?.wantsContent ? await TraceCapture.start(call, routed, this.thread) : undefined;
    const transcript = new Transcript(call, capture);
    call.response.observe((sent) => transcript.addEvents(sent));
    let isExported = call.settings.exportFailedContent;
    try {
      const body = await next(routed);
      if (typeof body === 'string') transcript.addEvents(body);
      else if (call.response.writer.rawFormat !== undefined) transcript.addWhole(body);
      else {
        transcript.addWhole(await this.thread.job(call, 'responseText', body));
        await capture?.addWhole(body);
      }
      isExported = true;
      return body;
    } finally {
      const { record, principal } = call;
      const messages = providerMessagesOf(call, routed);
      this.contentLog.add(record.id, principal.teamId as string, prompt, transcript.excerpt, isExported, messages);
      if (isExported) capture?.finish();
    }
  }
}

/**
 * Returns each attempt's message that the ledger withholds. The provider saw only the redacted prompt, but an error inside
 * a response could quote output that no guardrail has checked.
 */
function providerMessagesOf({ record }: Call, { requestGuardrails }: RoutedRequest): (string | null)[] {
  return record.attempts.map(({ message, status = 200 }) =>
    message?.isContent && (status >= 300 || requestGuardrails?.output === undefined) ? message.text : null,
  );
}

/** Collects the text of a response, without the JSON and the events around it. */
class Transcript {
  excerpt: Excerpt | undefined = undefined;
  private readonly framer = new SseFramer(Infinity, this);
  private channel: string | undefined = undefined;

  private readonly format: EventFormat;

  constructor(
    private readonly call: Call,
    private readonly capture: TraceCapture | undefined,
  ) {
    this.format = eventFormatOf(call.record.endpoint);
  }

  addEvents(sent: string): void {
    if (this.call.response.writer.rawFormat === undefined) this.framer.push(Buffer.from(sent, 'latin1'));
  }

  /** Adds the text of a non-streaming response. */
  addWhole({ pieces }: ByteList): void {
    for (const piece of pieces)
      if (piece.length > 0) (this.excerpt ??= new Excerpt(this.call.settings.maxContentSize)).add(piece);
  }

  event({ data }: SseEvent): void {
    const bytes = Buffer.from(data, 'latin1');
    const { event, pieces, others } = readTextEvent(bytes, this.format);
    this.capture?.addEvent(event ?? bytes);
    for (const { location, channel } of pieces) this.write(channel.key, readText(bytes, location));
    for (const location of others)
      if (this.format.wholeOutput?.test(location.path)) this.write(`${location.start}`, readText(bytes, location));
  }

  stray(): void {
    this.channel = undefined;
  }

  private write(channel: string, text: string): void {
    if (text === '') return;
    const gap = this.excerpt === undefined || channel === this.channel ? '' : BETWEEN_TEXTS;
    (this.excerpt ??= new Excerpt(this.call.settings.maxContentSize)).add(Buffer.from(gap + text));
    this.channel = channel;
  }
}
