import { builtInClues } from './detectors/clues';
import { CONTEXT, type Detector, type Match } from './detectors/detector';
import { JsonView } from './json-view';

/** A detector, and the action to take on its matches. */
export interface Rule {
  readonly detector: Detector;
  /** The detector's `clueFlags`. With zero, every text is searched. */
  readonly clues: number;
  readonly redacts: boolean;
  /** Called for each match before any of it is released. Throws to block the text. */
  found(): void;
}

interface Redaction extends Match {
  readonly rank: number;
  readonly replacement: string;
}

/**
 * Runs rules over one text that arrives in pieces. Only the tail that could still be the start of a match is held back,
 * and the total output is the same however the text was split.
 */
export class Redactor {
  private readonly view = new JsonView();
  /** The decoded text from `offset` on. All other positions in this class are relative to the whole text. */
  private text = '';
  private offset = 0;
  private released = 0;
  private readonly searched: number[];
  private readonly clueSearch = builtInClues().newSearch();
  /** For each rule, the end of the latest piece that had one of its clues. No match can start after that. */
  private readonly suspectUntil: number[];
  private waiting: Redaction[] = [];

  constructor(private readonly rules: readonly Rule[]) {
    this.searched = rules.map(() => 0);
    this.suspectUntil = rules.map(({ clues }) => (clues === 0 ? Infinity : 0));
  }

  /** True if the text so far is complete JSON. */
  get isComplete(): boolean {
    return this.view.isComplete;
  }

  /** Adds a piece, and returns the text that can be sent now. After the final piece, that is all the remaining text. */
  push(piece: string, isFinal: boolean): string {
    const decoded = this.view.push(piece, isFinal);
    const clues = builtInClues().searchText(this.clueSearch, decoded);
    const text = (this.text += decoded);
    const { offset, searched, suspectUntil } = this;
    let decided = offset + text.length;
    for (let rank = 0; rank < this.rules.length; rank++) {
      const rule = this.rules[rank] as Rule;
      const { openFrom } = rule.detector;
      const from = (searched[rank] as number) - offset;
      if ((clues & rule.clues) !== 0) suspectUntil[rank] = offset + text.length;
      const next =
        openFrom === undefined || offset + from < (suspectUntil[rank] as number)
          ? this.search(rank, from, isFinal)
          : Math.max(from, isFinal ? text.length : openFrom(text));
      decided = Math.min(decided, (searched[rank] = offset + next));
    }
    // Half of a surrogate pair cannot be sent as UTF-8.
    if (!isFinal && (text.charCodeAt(decided - offset - 1) & 0xfc00) === 0xd800) decided--;
    const ready = this.release(decided);
    this.offset = Math.max(decided - CONTEXT, offset);
    this.text = text.slice(this.offset - offset);
    return ready;
  }

  /** Runs one rule's detector, and returns the offset in `text` at which its next search begins. */
  private search(rank: number, from: number, isFinal: boolean): number {
    const { text, offset } = this;
    const rule = this.rules[rank] as Rule;
    const { replacement } = rule.detector;
    const { matches, next } = rule.detector.search(text, from, isFinal, offset);
    for (const { start, end } of matches) {
      rule.found();
      if (rule.redacts) this.waiting.push({ start: offset + start, end: offset + end, rank, replacement });
    }
    return next;
  }

  private release(decided: number): string {
    const due = this.waiting.length === 0 ? this.waiting : this.takeDue(decided);
    let ready = '';
    for (const { start, end, replacement } of due) {
      // Overlapping matches are merged.
      if (start < this.released) ready += this.view.replace(Math.max(end - this.released, 0), '');
      else ready += this.view.keep(start - this.released) + this.view.replace(end - start, replacement);
      this.released = Math.max(end, this.released);
    }
    ready += this.view.keep(Math.max(decided - this.released, 0));
    this.released = Math.max(decided, this.released);
    return ready;
  }

  private takeDue(decided: number): Redaction[] {
    const due = this.waiting.filter(({ start }) => start < decided);
    this.waiting = this.waiting.filter(({ start }) => start >= decided);
    return due.sort((a, b) => a.start - b.start || a.rank - b.rank);
  }
}
