import type { TextChannel } from '@sluice/dialects';
import type { Redactor } from './redactor';
import type { GuardrailScanner } from './guardrail-scanner';
import type { TimeSlicer } from './time-slicer';

/**
 * The number of characters of each window that are sent to an external guardrail again with the next window, so that a
 * match across two windows is seen whole.
 */
const OVERLAP = 200;

/** Applies guardrails to one channel of streamed text. */
export class ChannelScanner {
  /** The channel's whole text before and after redaction. Only a channel that the stream repeats later fills it in. */
  readonly whole = { before: '', after: '' };
  private readonly redactor: Redactor;
  private readonly window: number;
  /** The text that awaits an external guardrail: the end of the last window, and the text that has arrived since. */
  private checked = '';
  private unchecked = '';

  constructor(
    public channel: TextChannel,
    private readonly path: string,
    private readonly scanner: GuardrailScanner,
    private readonly keepsWhole: boolean,
  ) {
    this.redactor = scanner.redactor();
    this.window = Math.min(...scanner.external.map(({ window }) => window));
  }

  /** True if the text so far is complete JSON. */
  get isComplete(): boolean {
    return this.redactor.isComplete;
  }

  /** Adds a piece, and returns the text that can be sent now. */
  async push(piece: string, isFinal: boolean, slicer: TimeSlicer): Promise<string> {
    const redacted = await this.scanner.feed(this.redactor, piece, isFinal, slicer);
    const ready = this.scanner.external.length === 0 ? redacted : await this.runExternal(redacted, isFinal);
    return this.keep(piece, ready);
  }

  /** Works as `push` does for a piece that is not the last. Returns `undefined`, and adds nothing, if it would have to wait. */
  pushNow(piece: string): string | undefined {
    if (this.scanner.external.length > 0 || piece.length > this.scanner.slice) return undefined;
    return this.keep(piece, this.redactor.push(piece, false));
  }

  private keep(piece: string, ready: string): string {
    if (this.keepsWhole) {
      this.whole.before += piece;
      this.whole.after += ready;
    }
    return ready;
  }

  private async runExternal(piece: string, isFinal: boolean): Promise<string> {
    const waiting = (this.unchecked += piece);
    if (waiting.length < this.window && !isFinal) return '';
    const end = isFinal ? waiting.length : lastBreak(waiting, waiting.length);
    if (end === 0 && !isFinal) return '';
    const item = { path: this.path, text: this.checked + waiting.slice(0, end) };
    this.unchecked = waiting.slice(end);
    if (end > 0) await this.scanner.runExternal([item]);
    const sent = isFinal ? item.text.length : lastBreak(item.text, item.text.length - OVERLAP);
    this.checked = item.text.slice(sent);
    return item.text.slice(0, sent);
  }
}

/** Returns an offset at or shortly before `at` that splits no word or, failing that, no character. */
function lastBreak(text: string, at: number): number {
  for (let end = at; end > at - OVERLAP; end--) {
    if (end <= 0) return 0;
    if (/\s/.test(text.charAt(end - 1))) return end;
  }
  return (text.charCodeAt(at - 1) & 0xfc00) === 0xd800 ? at - 1 : at;
}
