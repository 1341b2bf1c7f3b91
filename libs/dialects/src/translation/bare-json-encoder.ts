import { parseJson } from '../json/json-value';
import type { Encoder, Outcome } from '../neutral/codecs';
import type { Block, Reply } from '../neutral/reply';

/**
 * Removes the code fence or the prose around JSON that a model wrote as text, and not as a call to the output tool. A
 * reply holds such text until the response has finished, and then delivers it in one piece.
 */
export class BareJsonEncoder implements Encoder {
  readonly keepsText: boolean;
  readonly needsObjectArguments: boolean;
  readonly failure: Encoder['failure'];
  readonly heartbeat: Encoder['heartbeat'];
  private reply: Reply | undefined = undefined;
  private isFirstPiece = false;

  constructor(private readonly inner: Encoder) {
    this.keepsText = inner.keepsText;
    this.needsObjectArguments = inner.needsObjectArguments;
    this.failure = inner.failure?.bind(inner);
    this.heartbeat = inner.heartbeat?.bind(inner);
  }

  writeBody(reply: Reply, outcome: Outcome): string {
    if (outcome.finish === 'stop')
      for (const block of reply.blocks) if (block.type === 'text') block.text = bareJson(block.text);
    return this.inner.writeBody(reply, outcome);
  }

  start(reply: Reply): string {
    this.reply = reply;
    return this.inner.start(reply);
  }

  open(block: Block): string {
    this.isFirstPiece = true;
    return this.inner.open(block);
  }

  delta(block: Block, text: string): string {
    const isHeldText = this.isFirstPiece && block.type === 'text' && this.reply?.finish === 'stop';
    this.isFirstPiece = false;
    if (!isHeldText) return this.inner.delta(block, text);
    const json = bareJson(text);
    if (this.keepsText) block.text = json;
    return this.inner.delta(block, json);
  }

  close(block: Block): string {
    return this.inner.close(block);
  }

  end(reply: Reply, outcome: Outcome): string {
    return this.inner.end(reply, outcome);
  }
}

/** Returns the JSON inside a text, or the whole text if it has none. */
function bareJson(text: string): string {
  const between = (start: number, end: number): string => (start < 0 || end < start ? '' : text.slice(start, end));
  const fence = text.indexOf('```');
  const opening = text.search(/[[{]/);
  const candidates = [
    text,
    fence < 0 ? '' : between(text.indexOf('\n', fence), text.lastIndexOf('```')),
    between(opening, text.lastIndexOf(text[opening] === '[' ? ']' : '}') + 1),
  ];
  return candidates.find((candidate) => parseJson(candidate) !== undefined)?.trim() ?? text;
}
