import { malformedAnswer } from '@sluice/core';
import {
  emptied,
  readText,
  readTextEvent,
  replaceTexts,
  toLatin1,
  type EventFormat,
  type TextEvent,
  type TextPlace,
} from '@sluice/dialects';
import { SseFramer, type Filter, type SseEvent } from '@sluice/streaming';
import { ChannelScreen } from './channel-screen';
import type { Screen } from './screen';
import { Turns } from './turns';

const MAX_OPEN_CHANNELS = 1024;
/** Beyond so many, a text that came whole is not remembered. */
const MAX_KNOWN = 1024;

/**
 * Takes a stream in its client's dialect through a screen. Every event goes on at once, less the tail of its text
 * that is still undecided. That goes with the next event on its channel, or with one that is added when it closes.
 */
export class EventScreen implements Filter {
  private readonly events: SseEvent[] = [];
  private readonly framer = new SseFramer(Infinity, {
    event: (event) => this.events.push(event),
    stray: () => undefined,
  });
  private readonly open = new Map<string, { screen: ChannelScreen; name: string }>();
  /** What became of whole texts. Responses repeats each up to four times, and all must agree with its deltas. */
  private readonly known = new Map<string, string>();
  /** Later events are numbered on from those that were added. */
  private added = 0;

  /** Matches an event's sequence number. A quote inside a JSON string is escaped, so the model's text cannot match. */
  private readonly sequence: RegExp | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly format: EventFormat,
  ) {
    const { sequenceField } = format;
    this.sequence = sequenceField === undefined ? undefined : new RegExp(`("${sequenceField}"\\s*:\\s*)(\\d+)`);
  }

  async push(text: string, isFinal: boolean): Promise<string> {
    const turns = new Turns();
    this.framer.push(Buffer.from(text, 'latin1'));
    let ready = '';
    for (const event of this.events.splice(0)) ready += await this.pass(event, turns);
    if (isFinal) ready += await this.close(() => true, undefined, turns);
    return this.screen.enforces ? ready : text;
  }

  private async pass(event: SseEvent, turns: Turns): Promise<string> {
    const bytes = Buffer.from(event.data, 'latin1');
    const read = readTextEvent(bytes, this.format);
    const sequence = this.open.size > 0 ? this.sequence?.exec(event.data)?.[2] : undefined;
    // SDKs parse a call's arguments as soon as the next call begins.
    const ends = (key: string, { isComplete }: ChannelScreen): boolean =>
      (read.closes(key) || (isComplete && read.leaves?.(key) === true)) &&
      !read.pieces.some(({ channel }) => channel.key === key);
    const before = await this.close(ends, sequence, turns);
    const edits = await this.pieces(read, bytes, event.name, turns);
    if (read.others.length > 0) for (const edit of await this.others(read, bytes, turns)) edits.push(edit);
    if (edits.length === 0 && this.added === 0) return before + event.text;
    const data = replaceTexts(
      bytes,
      edits.sort(([a], [b]) => a.start - b.start),
    )
      .join()
      .toString('latin1');
    const renumbered =
      this.sequence &&
      data.replace(this.sequence, (_, name: string, number: string) => name + (Number(number) + this.added));
    return before + write(event.name, renumbered ?? data);
  }

  private async pieces(read: TextEvent, bytes: Buffer, name: string, turns: Turns): Promise<[TextPlace, string][]> {
    const edits: [TextPlace, string][] = [];
    for (const { place, channel } of read.pieces) {
      const { screen } = this.open.get(channel.key) ?? {
        screen: new ChannelScreen(channel, place.path, this.screen, channel.isRepeated === true),
      };
      const [piece, isFinal] = [readText(bytes, place), read.closes(channel.key)];
      screen.channel = channel;
      if (isFinal) this.open.delete(channel.key);
      else if (this.open.set(channel.key, { screen, name }).size > MAX_OPEN_CHANNELS)
        throw malformedAnswer(`has over ${MAX_OPEN_CHANNELS} texts open at once`);
      const ready = await screen.push(piece, isFinal, turns);
      if (ready !== piece) edits.push([place, JSON.stringify(ready)]);
    }
    return edits;
  }

  private async others({ others }: TextEvent, bytes: Buffer, turns: Turns): Promise<[TextPlace, string][]> {
    const texts = others
      .filter(({ kind }) => kind !== 'tokens')
      .map((place) => ({ place, before: readText(bytes, place) }));
    const fresh = texts.filter(({ before }) => before !== '' && !this.known.has(before));
    const items = fresh.map(({ place, before }) => ({ path: place.path, text: before, before }));
    if (items.length > 0) await this.screen.texts(items, turns);
    const results = new Map(items.map(({ before, text }) => [before, text]));
    for (const [before, after] of results) if (this.known.size < MAX_KNOWN) this.known.set(before, after);
    const edits = texts.flatMap(({ place, before }): [TextPlace, string][] => {
      const after = results.get(before) ?? this.known.get(before) ?? before;
      return after === before ? [] : [[place, JSON.stringify(after)]];
    });
    // They would give away text that is still being held.
    for (const place of others) if (place.kind === 'tokens') edits.push([place, emptied(bytes, place)]);
    return edits;
  }

  /** Gives the events that carry what these channels still held. `sequence` is the number of the event that they go before. */
  private async close(
    closes: (key: string, screen: ChannelScreen) => boolean,
    sequence: string | undefined,
    turns: Turns,
  ): Promise<string> {
    let events = '';
    for (const [key, { screen, name }] of this.open) {
      if (!closes(key, screen)) continue;
      this.open.delete(key);
      const rest = await screen.push('', true, turns);
      if (screen.whole.before !== '') this.known.set(screen.whole.before, screen.whole.after);
      if (rest === '') continue;
      const data = screen.channel.event(rest);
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
