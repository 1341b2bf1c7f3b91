import { Injectable } from '@nestjs/common';
import { ByteList, type EndpointSpec } from '@sluice/core';
import { eventFormatOf, findResponseTexts, readText, readTextEvent, type EventFormat } from '@sluice/dialects';
import { ContentLog, Excerpt } from '@sluice/ledger';
import { SseFramer, type SseEvent } from '@sluice/streaming';
import type { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import type { RoutedRequest } from '../call/routed-request';
import type { Middleware, Next } from './middleware';

const BETWEEN_TEXTS = '\n\n';

const CREDENTIAL_NAMES = ['authorization', 'headers"'];
const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*){0,4096}"`;
/** A quote inside a JSON string is escaped, so this cannot match inside a user's text. */
const CREDENTIAL = new RegExp(
  String.raw`((?<!\\)"(?:authorization(?:_token)?|headers)"\s*:\s*)(?:${STRING}|\{(?:[\s:,]*${STRING}){1,256}\s*\})`,
  'g',
);
const HIDDEN = Buffer.from('"[SECRET]"');

/** Stores the prompts and responses of teams that have content logging on, after any redaction by guardrails. */
@Injectable()
export class ContentLogMiddleware implements Middleware {
  constructor(private readonly contentLog: ContentLog) {}

  servesEndpoint({ hasPrompt }: EndpointSpec): boolean {
    return hasPrompt;
  }

  appliesTo({ principal }: Call, { json }: RoutedRequest): boolean {
    return principal.logsContent && json !== undefined;
  }

  async handle(call: Call, routed: RoutedRequest, next: Next): Promise<ResponseBody> {
    const excerpt = new Excerpt(call.settings.maxContentSize);
    const prompt = (routed.json?.body as ByteList).read((bytes) => withoutCredentials(bytes, excerpt));
    const transcript = new Transcript(call);
    call.response.observe((sent) => transcript.add(sent));
    try {
      const body = await next(routed);
      transcript.add(body);
      return body;
    } finally {
      this.contentLog.add(call.record.id, call.principal.teamId as string, prompt, transcript.excerpt);
    }
  }
}

/** Hides the credentials of hosted tools. Guardrails leave them in the request, because the provider needs them. */
function withoutCredentials(bytes: Buffer, excerpt: Excerpt): Excerpt {
  let at = 0;
  if (CREDENTIAL_NAMES.some((name) => bytes.includes(name))) {
    for (const { index, 0: found, 1: name = '' } of bytes.toString('latin1').matchAll(CREDENTIAL)) {
      excerpt.add(bytes.subarray(at, index + name.length)).add(HIDDEN);
      at = index + found.length;
    }
  }
  return excerpt.add(bytes.subarray(at));
}

/** Collects the text of a response, without the JSON and the events around it. */
class Transcript {
  excerpt: Excerpt | undefined = undefined;
  private readonly framer = new SseFramer(Infinity, this);
  private channel: string | undefined = undefined;

  private readonly format: EventFormat;

  constructor(private readonly call: Call) {
    this.format = eventFormatOf(call.record.endpoint);
  }

  add(sent: ResponseBody): void {
    const isRaw = this.call.response.writer.rawFormat !== undefined;
    if (typeof sent === 'string') return isRaw ? undefined : this.framer.push(Buffer.from(sent, 'latin1'));
    const bytes = sent.join();
    if (isRaw) return this.write('', bytes.toString());
    for (const location of findResponseTexts(bytes))
      if (location.kind !== 'tokens') this.write(`${location.start}`, readText(bytes, location));
  }

  event({ data }: SseEvent): void {
    const bytes = Buffer.from(data, 'latin1');
    for (const { location, channel } of readTextEvent(bytes, this.format).pieces)
      this.write(channel.key, readText(bytes, location));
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
