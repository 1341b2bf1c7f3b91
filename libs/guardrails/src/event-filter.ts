import { malformedResponse } from '@sluice/core';
import {
  EventTemplates,
  emptyTokenList,
  readText,
  readTextEvent,
  replaceTexts,
  toLatin1,
  type EventFormat,
  type TextEvent,
  type TextLocation,
} from '@sluice/dialects';
import { SseFramer, type StreamFilter, type SseEvent } from '@sluice/streaming';
import { ChannelScanner } from './channel-scanner';
import type { GuardrailScanner } from './guardrail-scanner';
import { TimeSlicer } from './time-slicer';

const MAX_OPEN_CHANNELS = 1024;
/** The most complete texts whose results are remembered. */
const MAX_KNOWN = 1024;

/**
 * Applies guardrails to a stream in its client's dialect. Each event is forwarded at once, without the tail of its text
 * that could still become a match. That tail is sent with the channel's next event, or in an added event when the
 * channel closes.
 */
export class GuardrailEventFilter implements StreamFilter {
  private readonly events: SseEvent[] = [];
  private readonly framer = new SseFramer(Infinity, {
    event: (event) => this.events.push(event),
    stray: () => undefined,
  });
  private readonly open = new Map<string, { scanner: ChannelScanner; name: string }>();
  /**
   * The redacted form of each complete text. Responses repeats a text up to four times, and each copy must match its
   * deltas.
   */
  private readonly known = new Map<string, string>();
  /** The number of events added so far, by which later sequence numbers are raised. */
  private added = 0;
  private readonly templates = new EventTemplates();
  /** The channel that the previous event continued, if it did nothing else. An event of the same shape does the same. */
  private continued: ChannelScanner | undefined = undefined;

  /** Matches an event's sequence number. A quote inside a JSON string is escaped, so the model's text cannot match. */
  private readonly sequence: RegExp | undefined;

  constructor(
    private readonly scanner: GuardrailScanner,
    private readonly format: EventFormat,
  ) {
    const { sequenceField } = format;
    this.sequence = sequenceField === undefined ? undefined : new RegExp(`("${sequenceField}"\\s*:\\s*)(\\d+)`);
  }

  async push(text: string, isFinal: boolean): Promise<string> {
    const slicer = new TimeSlicer();
    this.framer.push(Buffer.from(text, 'latin1'));
    let ready = '';
    for (const [i, event] of this.events.splice(0).entries()) {
      ready += this.passDelta(event) ?? (await this.pass(event, slicer));
      if (i % 16 === 15) await slicer.pause();
    }
    if (isFinal) ready += await this.close(() => true, undefined, slicer);
    return this.scanner.enforces ? ready : text;
  }

  /** Works as `pass` does for an event that differs from the previous one only in its text, or returns `undefined`. */
  private passDelta({ name, data, text }: SseEvent): string | undefined {
    const delta = this.templates.match(data);
    const ready = delta && this.continued?.pushNow(delta.text);
    if (delta === undefined || ready === undefined) return undefined;
    if (ready === delta.text) return this.added === 0 ? text : this.renumbered(name, data);
    return this.renumbered(
      name,
      data.slice(0, delta.textStart) + toLatin1(JSON.stringify(ready)) + data.slice(delta.textEnd),
    );
  }

  private async pass(event: SseEvent, slicer: TimeSlicer): Promise<string> {
    const bytes = Buffer.from(event.data, 'latin1');
    const read = readTextEvent(bytes, this.format);
    const sequence = this.open.size > 0 ? this.sequence?.exec(event.data)?.[2] : undefined;
    // SDKs parse a call's arguments as soon as the next call begins.
    const ends = (key: string, { isComplete }: ChannelScanner): boolean =>
      (read.closes(key) || (isComplete && read.movesPast?.(key) === true)) &&
      !read.pieces.some(({ channel }) => channel.key === key);
    const before = await this.close(ends, sequence, slicer);
    const edits = await this.pieces(read, bytes, event.name, slicer);
    if (read.others.length > 0) for (const edit of await this.others(read, bytes, slicer)) edits.push(edit);
    this.learn(event, read, bytes);
    if (edits.length === 0 && this.added === 0) return before + event.text;
    const data = replaceTexts(
      bytes,
      edits.sort(([a], [b]) => a.start - b.start),
    )
      .join()
      .toString('latin1');
    return before + this.renumbered(event.name, data);
  }

  /** Lets `passDelta` handle the events that follow, if this one has only added text to an open channel. */
  private learn({ data }: SseEvent, { event, pieces, others }: TextEvent, bytes: Buffer): void {
    const [piece] = pieces;
    // Responses sends an empty `logprobs` with each delta.
    const hasOthers = others.some((other) => readText(bytes, other) !== (other.kind === 'tokens' ? '[]' : ''));
    this.continued = undefined;
    if (event === undefined || piece === undefined || pieces.length > 1 || hasOthers) return;
    // An external guardrail makes every piece wait, so a template would be of no use.
    if (this.scanner.external.length > 0) return;
    const template = this.templates.learn(data, event);
    if (template?.match(data) && template.textStart === piece.location.start)
      this.continued = this.open.get(piece.channel.key)?.scanner;
  }

  private renumbered(name: string, data: string): string {
    if (this.sequence === undefined || this.added === 0) return write(name, data);
    return write(
      name,
      data.replace(this.sequence, (_, field: string, number: string) => field + (Number(number) + this.added)),
    );
  }

  private async pieces(
    read: TextEvent,
    bytes: Buffer,
    name: string,
    slicer: TimeSlicer,
  ): Promise<[TextLocation, string][]> {
    const edits: [TextLocation, string][] = [];
    // An event can have several pieces of one channel, and only the last of them ends it.
    const last =
      read.pieces.length > 1 ? new Map(read.pieces.map(({ location, channel }) => [channel.key, location])) : undefined;
    for (const { location, channel } of read.pieces) {
      const { scanner } = this.open.get(channel.key) ?? {
        scanner: new ChannelScanner(channel, location.path, this.scanner, channel.isRepeated === true),
      };
      const piece = readText(bytes, location);
      const isFinal = read.closes(channel.key) && (last?.get(channel.key) ?? location) === location;
      scanner.channel = channel;
      if (isFinal) this.open.delete(channel.key);
      else if (this.open.set(channel.key, { scanner, name }).size > MAX_OPEN_CHANNELS)
        throw malformedResponse(`has over ${MAX_OPEN_CHANNELS} texts open at once`);
      const ready = await scanner.push(piece, isFinal, slicer);
      if (ready !== piece) edits.push([location, JSON.stringify(ready)]);
    }
    return edits;
  }

  private async others({ others }: TextEvent, bytes: Buffer, slicer: TimeSlicer): Promise<[TextLocation, string][]> {
    const texts = others
      .filter(({ kind }) => kind !== 'tokens')
      .map((location) => ({ location, before: readText(bytes, location) }));
    const fresh = texts.filter(({ before }) => before !== '' && !this.known.has(before));
    const items = fresh.map(({ location, before }) => ({ path: location.path, text: before, before }));
    if (items.length > 0) await this.scanner.texts(items, slicer);
    const results = new Map(items.map(({ before, text }) => [before, text]));
    for (const [before, after] of results) if (this.known.size < MAX_KNOWN) this.known.set(before, after);
    const edits = texts.flatMap(({ location, before }): [TextLocation, string][] => {
      const after = results.get(before) ?? this.known.get(before) ?? before;
      return after === before ? [] : [[location, JSON.stringify(after)]];
    });
    // Token lists such as `logprobs` would reveal text that is still being held back.
    for (const location of others)
      if (location.kind === 'tokens') edits.push([location, emptyTokenList(bytes, location)]);
    return edits;
  }

  /**
   * Closes the matching channels, and returns events with the text that they still held. `sequence` is the number of
   * the event that follows them.
   */
  private async close(
    closes: (key: string, scanner: ChannelScanner) => boolean,
    sequence: string | undefined,
    slicer: TimeSlicer,
  ): Promise<string> {
    let events = '';
    for (const [key, { scanner, name }] of this.open) {
      if (!closes(key, scanner)) continue;
      this.open.delete(key);
      const rest = await scanner.push('', true, slicer);
      if (scanner.whole.before !== '') this.known.set(scanner.whole.before, scanner.whole.after);
      if (rest === '') continue;
      const data = scanner.channel.event(rest);
      const field = this.format.sequenceField;
      const numbered =
        field === undefined || sequence === undefined ? data : { ...data, [field]: Number(sequence) + this.added++ };
      events += write(name && (typeof data.type === 'string' ? data.type : name), toLatin1(JSON.stringify(numbered)));
    }
    return events;
  }
}

function write(name: string, data: string): string {
  return `${name && `event: ${name}\n`}data: ${data.replaceAll('\n', ' ')}\n\n`;
}
