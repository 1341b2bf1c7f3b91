import { Injectable } from '@nestjs/common';
import type { Endpoint } from '@sluice/core';
import { readTextEvent, readText, findAnswerTexts } from '@sluice/dialects';
import { SseFramer, tapped, type SseEvent } from '@sluice/streaming';
import { Contents, Excerpt } from '@sluice/usage';
import type { Exchange } from '../exchange';
import type { Answer, Work } from '../work';

const NOT_PROMPTS: readonly Endpoint[] = ['count_tokens', 'files', 'batches'];
const BETWEEN_TEXTS = '\n\n';

const CREDENTIAL_NAMES = ['authorization', 'headers"'];
const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*){0,4096}"`;
/** A quote inside a JSON string is escaped, so nobody's text can match. */
const CREDENTIAL = new RegExp(
  String.raw`((?<!\\)"(?:authorization(?:_token)?|headers)"\s*:\s*)(?:${STRING}|\{(?:[\s:,]*${STRING}){1,256}\s*\})`,
  'g',
);
const HIDDEN = Buffer.from('"[SECRET]"');

/** Keeps the prompts and answers of the teams that ask for it, as guardrails have left them. */
@Injectable()
export class ContentLog {
  constructor(private readonly contents: Contents) {}

  open(exchange: Exchange, { text }: Work): { close(last: Answer | undefined): void } | undefined {
    const { record, caller, settings } = exchange;
    if (!caller.logsContent || text === undefined || NOT_PROMPTS.includes(record.endpoint)) return undefined;
    const prompt = text.body.read((bytes) => withoutCredentials(bytes, new Excerpt(settings.maxContentSize)));
    const transcript = new Transcript(exchange);
    exchange.outlet = tapped(exchange.outlet, (sent) => transcript.add(sent));
    return {
      close: (last) => {
        if (last !== undefined) transcript.add(last);
        this.contents.add(record.id, caller.teamId as string, prompt, transcript.excerpt);
      },
    };
  }
}

/** The credentials of hosted tools must reach the provider, so no guardrail takes them out. */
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

/** The text of an answer, without the JSON and the events around it. */
class Transcript {
  excerpt: Excerpt | undefined = undefined;
  private readonly framer = new SseFramer(Infinity, this);
  private channel: string | undefined = undefined;

  constructor(private readonly exchange: Exchange) {}

  add(sent: Answer): void {
    const isOther = this.exchange.client.form !== undefined;
    if (typeof sent === 'string') return isOther ? undefined : this.framer.push(Buffer.from(sent, 'latin1'));
    const bytes = sent.join();
    if (isOther) return this.write('', bytes.toString());
    for (const place of findAnswerTexts(bytes))
      if (place.kind !== 'tokens') this.write(`${place.start}`, readText(bytes, place));
  }

  event({ data }: SseEvent): void {
    const bytes = Buffer.from(data, 'latin1');
    for (const { place, channel } of readTextEvent(bytes).pieces) this.write(channel.key, readText(bytes, place));
  }

  stray(): void {
    this.channel = undefined;
  }

  private write(channel: string, text: string): void {
    if (text === '') return;
    const gap = this.excerpt === undefined || channel === this.channel ? '' : BETWEEN_TEXTS;
    (this.excerpt ??= new Excerpt(this.exchange.settings.maxContentSize)).add(Buffer.from(gap + text));
    this.channel = channel;
  }
}
