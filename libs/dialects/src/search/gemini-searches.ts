import { countOf, isObject, objectOf, objectsOf, parseObject, textOf, type JsonObject } from '../json/json-value';
import { writeJson } from '../json/raw-json';
import type { Reply } from '../neutral/reply';
import { keepRecord } from './hosted-record';
import { readQueries, readSource, type Source } from './search-output';

/** The most cited spans that are read from one response. Each takes a pass over the text. */
const MAX_SPANS = 512;

/** Reads Gemini's searches and citations. A stream has its grounding only after the text that the grounding supports. */
export class GeminiSearches {
  private grounding: JsonObject = {};
  private text = '';
  /** Where each part's text starts. A stream has no such list, because its offsets count from the start of all text. */
  private partStarts: number[] | undefined = undefined;
  private isReported = false;

  constructor(private readonly reply: Reply) {}

  expectWholeResponse(): void {
    this.partStarts = [];
  }

  /** Call before the chunk's parts are read. */
  ground(grounding: unknown): void {
    if (!isObject(grounding)) return;
    this.grounding = { ...this.grounding, ...grounding };
    if (this.partStarts !== undefined) this.report();
  }

  /** Returns true if the part records a search, and so needs no other reading. */
  part(part: JsonObject): boolean {
    this.partStarts?.push(this.text.length);
    if (part.thought !== true && part.text) this.text += this.reply.hold(textOf(part.text));
    if (!isObject(part.toolCall ?? part.toolResponse)) return false;
    keepRecord(this.reply, [part]);
    const queries = readQueries(parseObject(writeJson(objectOf(part.toolCall).args ?? {}))?.queries);
    if (queries.length > 0 && (this.partStarts === undefined || !this.isReported)) {
      this.reply.search({ queries, sources: [], failed: false });
      this.isReported = true;
    }
    return true;
  }

  /** Adds the citations. Call when the response has ended. */
  cite(): void {
    const pages = this.pages();
    for (const support of objectsOf(this.grounding.groundingSupports).slice(0, MAX_SPANS)) {
      const span = this.locate(objectOf(support.segment));
      const indices: unknown = support.groundingChunkIndices;
      if (span === undefined || !Array.isArray(indices)) continue;
      for (const source of indices.flatMap((index) => pages[countOf(index)] ?? []))
        this.reply.cite({ ...source, ...span });
    }
  }

  /** Adds the search that the grounding describes, unless a search has already been added. */
  report(): void {
    const queries = readQueries(this.grounding.webSearchQueries);
    const sources = this.pages().flat();
    if (this.isReported || queries.length + sources.length === 0) return;
    this.isReported = true;
    this.reply.search({ queries, sources, failed: false });
  }

  private pages(): Source[][] {
    return objectsOf(this.grounding.groundingChunks).map(({ web }) => readSource(objectOf(web)));
  }

  /** Converts a segment's UTF-8 byte offsets. If they do not select the segment's text, that text is looked for. */
  private locate(segment: JsonObject): { start: number; end: number } | undefined {
    const base = this.partStarts?.[countOf(segment.partIndex)] ?? 0;
    const bytes = Buffer.from(this.text.slice(base));
    const offsetOf = (index: unknown): number => base + bytes.toString('utf8', 0, countOf(index)).length;
    const [start, end] = [offsetOf(segment.startIndex), offsetOf(segment.endIndex)];
    const quoted = textOf(segment.text);
    if (quoted === '' || this.text.slice(start, end) === quoted) return { start, end };
    const found = this.text.indexOf(quoted);
    return found === -1 ? undefined : { start: found, end: found + quoted.length };
  }
}
