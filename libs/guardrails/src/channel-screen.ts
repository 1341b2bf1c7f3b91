import type { Channel } from '@sluice/dialects';
import type { Redactor } from './redactor';
import type { Screen } from './screen';
import type { Turns } from './turns';

/** So much of each window is sent outside again with the next, so that what lies across two is seen whole. */
const OVERLAP = 200;

/** One run of streamed text on its way through a screen. */
export class ChannelScreen {
  /** All that came in and all that went out, if the stream may repeat it later. */
  readonly whole = { before: '', after: '' };
  private readonly redactor: Redactor;
  private readonly window: number;
  /** These wait for an outside check: the end of the last window, and what has come since. */
  private checked = '';
  private unchecked = '';

  constructor(
    public channel: Channel,
    private readonly path: string,
    private readonly screen: Screen,
    private readonly keepsWhole: boolean,
  ) {
    this.redactor = screen.redactor();
    this.window = Math.min(...screen.outside.map(({ window }) => window));
  }

  /** The text so far is whole JSON. */
  get isComplete(): boolean {
    return this.redactor.isComplete;
  }

  /** Gives what can be sent now. */
  async push(piece: string, isFinal: boolean, turns: Turns): Promise<string> {
    const redacted = await this.screen.feed(this.redactor, piece, isFinal, turns);
    const ready = this.screen.outside.length === 0 ? redacted : await this.askOutside(redacted, isFinal);
    if (this.keepsWhole) {
      this.whole.before += piece;
      this.whole.after += ready;
    }
    return ready;
  }

  private async askOutside(piece: string, isFinal: boolean): Promise<string> {
    const waiting = (this.unchecked += piece);
    if (waiting.length < this.window && !isFinal) return '';
    const end = isFinal ? waiting.length : lastBreak(waiting, waiting.length);
    if (end === 0 && !isFinal) return '';
    const item = { path: this.path, text: this.checked + waiting.slice(0, end) };
    this.unchecked = waiting.slice(end);
    if (end > 0) await this.screen.askOutside([item]);
    const sent = isFinal ? item.text.length : lastBreak(item.text, item.text.length - OVERLAP);
    this.checked = item.text.slice(sent);
    return item.text.slice(0, sent);
  }
}

/** A place at or shortly before `at` that splits no word, or failing that no character. */
function lastBreak(text: string, at: number): number {
  for (let end = at; end > at - OVERLAP; end--) {
    if (end <= 0) return 0;
    if (/\s/.test(text.charAt(end - 1))) return end;
  }
  return (text.charCodeAt(at - 1) & 0xfc00) === 0xd800 ? at - 1 : at;
}
