import { fromLatin1 } from '../latin1';
import { JsonPaths } from './json-paths';
import { JsonReader } from './json-reader';
import type { JsonObject } from './json-value';

/** The positions at which one delta of a stream differs from the next, in all the dialects. */
const VARYING = JsonPaths.of<'text' | 'other'>([
  ...[
    ...[
      'text',
      'delta.content',
      'delta.reasoning',
      'delta.reasoning_content',
      'delta.tool_calls.*.function.arguments',
    ].map((path) => `choices.*.${path}`),
    ...['text', 'thinking', 'partial_json', 'toolUse.input', 'reasoningContent.text'].map((path) => `delta.${path}`),
    'delta',
  ].map((path) => [path, 'text'] as const),
  // OpenAI and Bedrock pad their events to hide the length of the text, and Responses numbers its events.
  ...['obfuscation', 'p', 'sequence_number'].map((path) => [path, 'other'] as const),
]);

/** A larger event gains little from a template. */
const MAX_EVENT_SIZE = 4096;

const PLAIN_STRING = /"[ !#-[\]-~]*"/y;
const STRING = /"(?:[ !#-[\]-\xff]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"/y;
const INTEGER = /0|[1-9]\d*/y;

/** A value that may differ from one event to the next. */
interface Slot {
  /** The JSON between the previous slot and this one. */
  readonly before: string;
  readonly kind: 'text' | 'string' | 'number';
  readonly holder: Record<string, unknown>;
  readonly name: string;
}

/**
 * The shape of a delta event. Nearly every event of a stream repeats the previous one except for its text, and comparing
 * the rest is several times cheaper than parsing it. Event data is in latin1.
 */
export class EventTemplate {
  /** The text of the event that last matched, and the offsets of that JSON string, including its quotes. */
  text = '';
  textStart = 0;
  textEnd = 0;

  private constructor(
    /** The event that last matched, as it would be parsed. The next match overwrites it, so no part of it may be kept. */
    readonly event: JsonObject,
    private readonly slots: readonly Slot[],
    private readonly tail: string,
  ) {}

  /** Returns a template that owns `event`, which is the parsed `data`, or `undefined` unless it has exactly one text. */
  static of(data: string, event: JsonObject): EventTemplate | undefined {
    if (data.length > MAX_EVENT_SIZE) return undefined;
    const reader = new JsonReader(Buffer.from(data, 'latin1'));
    const slots: Slot[] = [];
    let end = 0;
    let isAmbiguous = false;
    const visit = (position: JsonPaths<string> | undefined, holder: unknown, name: string): void => {
      const type = reader.peek();
      const value = (holder as JsonObject | null | undefined)?.[name];
      if (position !== undefined && type === 'array') {
        for (let more = reader.openArray(), i = 0; more; more = reader.nextItem())
          visit(position.child('*'), value, `${i++}`);
      } else if (position !== undefined && type === 'object') {
        const names = new Set<string>();
        for (let more = reader.openObject(); more; more = reader.nextMember()) {
          const member = reader.readName();
          isAmbiguous ||= member === '__proto__' || names.size === names.add(member).size;
          visit(position.child(member), value, member);
        }
      } else {
        const before = data.slice(end, reader.at);
        reader.skipValue();
        const isText = position?.label === 'text' && type === 'string' && value !== '';
        if (!isText && (position?.label !== 'other' || (type !== 'string' && type !== 'number'))) return;
        slots.push({ before, kind: isText ? 'text' : type, holder: holder as Slot['holder'], name });
        end = reader.at;
      }
    };
    visit(VARYING, { event }, 'event');
    if (isAmbiguous || slots.filter(({ kind }) => kind === 'text').length !== 1) return undefined;
    return new EventTemplate(event, slots, data.slice(end));
  }

  /** Returns true if `data` has this shape and a text that is not empty, and then updates the fields to describe it. */
  match(data: string): boolean {
    if (data.length > MAX_EVENT_SIZE) return false;
    let at = 0;
    for (const { before, kind, holder, name } of this.slots) {
      const start = at + before.length;
      if (data.slice(at, start) !== before) return false;
      if (kind === 'number') {
        if ((at = endOf(INTEGER, data, start)) === 0) return false;
        holder[name] = Number(data.slice(start, at));
        continue;
      }
      let text: string;
      if ((at = endOf(PLAIN_STRING, data, start)) !== 0) text = data.slice(start + 1, at - 1);
      else if ((at = endOf(STRING, data, start)) !== 0) text = JSON.parse(fromLatin1(data.slice(start, at))) as string;
      else return false;
      holder[name] = text;
      if (kind !== 'text') continue;
      this.text = text;
      this.textStart = start;
      this.textEnd = at;
    }
    return this.text !== '' && data.slice(at) === this.tail;
  }
}

/** Returns the end of a sticky pattern's match at `start`, or zero if there is none. */
function endOf(pattern: RegExp, data: string, start: number): number {
  pattern.lastIndex = start;
  pattern.test(data);
  return pattern.lastIndex;
}

/** Keeps the template of a stream's latest event. */
export class EventTemplates {
  private template: EventTemplate | undefined = undefined;
  private misses = 0;

  /** Returns the template if `data` has the same shape as the event before it. Otherwise the caller must parse `data`. */
  match(data: string): EventTemplate | undefined {
    if (this.template?.match(data)) this.misses = 0;
    else {
      this.template = undefined;
      this.misses++;
    }
    return this.template;
  }

  /**
   * Makes a template of the latest event, given its parsed form. Some servers change other fields in every
   * event, so a stream that keeps missing makes a template only now and then.
   */
  learn(data: string, event: JsonObject): EventTemplate | undefined {
    return (this.template = this.misses <= 8 || this.misses % 16 === 0 ? EventTemplate.of(data, event) : undefined);
  }
}
