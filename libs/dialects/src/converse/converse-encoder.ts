import { RawJson, writeJson } from '../json/raw-json';
import type { Encoder, Outcome } from '../neutral/codecs';
import type { Block, Finish, Reply } from '../neutral/reply';
import { encodeReasoning } from '../neutral/signed-reasoning';
import type { ToolNames } from '../neutral/tool-names';

const STOP_REASONS: Readonly<Record<Finish, string>> = {
  stop: 'end_turn',
  tool_calls: 'tool_use',
  length: 'max_tokens',
  content_filter: 'content_filtered',
};

/** Writes a reply as a Converse response or its events. The events get their binary frames as they are sent. */
export class ConverseEncoder implements Encoder {
  readonly keepsText = false;
  readonly needsObjectArguments = true;
  private index = 0;
  /** True once the open block has had an event. Reasoning with nothing to show has none, and takes no index. */
  private isShown = false;

  constructor(
    private readonly startTime: number,
    private readonly toolNames: ToolNames,
    /** True if reasoning that has a signature but no text is sent to the client. */
    private readonly acceptsSignatures: boolean,
  ) {}

  writeBody(reply: Reply, outcome: Outcome): string {
    const content = reply.blocks.flatMap((block) => this.content(block) ?? []);
    const output = { message: { role: 'assistant', content } };
    return writeJson({ output, stopReason: stopReason(reply, outcome), ...this.metadata(outcome) });
  }

  start(): string {
    return event('messageStart', { role: 'assistant' });
  }

  open(block: Block): string {
    this.isShown = false;
    return block.type === 'call'
      ? this.blockEvent('contentBlockStart', { start: { toolUse: this.toolUse(block) } })
      : '';
  }

  delta({ type }: Block, text: string): string {
    const delta =
      type === 'call' ? { toolUse: { input: text } } : type === 'reasoning' ? { reasoningContent: { text } } : { text };
    return this.blockEvent('contentBlockDelta', { delta });
  }

  close(block: Block): string {
    const signature = this.signatureOf(block);
    const signed = signature
      ? this.blockEvent('contentBlockDelta', { delta: { reasoningContent: { signature } } })
      : '';
    return this.isShown ? signed + event('contentBlockStop', { contentBlockIndex: this.index++ }) : '';
  }

  end(reply: Reply, outcome: Outcome): string {
    return event('messageStop', { stopReason: stopReason(reply, outcome) }) + event('metadata', this.metadata(outcome));
  }

  private content(block: Block): object | undefined {
    const { type, text } = block;
    if (type === 'call') return { toolUse: { ...this.toolUse(block), input: RawJson.ofObjectText(text) ?? {} } };
    if (type !== 'reasoning') return { text };
    const signature = this.signatureOf(block);
    return text === '' && signature === undefined
      ? undefined
      : { reasoningContent: { reasoningText: { text, signature } } };
  }

  /** Gemini does not need a signature on its text back, and clients take a response's last block for its text. */
  private signatureOf({ signed, text }: Block): string | undefined {
    if (signed === undefined || signed.kind === 'plain') return undefined;
    return text !== '' || (this.acceptsSignatures && signed.kind !== 'text') ? encodeReasoning(signed) : undefined;
  }

  private toolUse({ id, name }: Block): object {
    return { toolUseId: id, name: this.toolNames.original(name).name };
  }

  private blockEvent(name: string, members: object): string {
    this.isShown = true;
    return event(name, { contentBlockIndex: this.index, ...members });
  }

  private metadata({ usage: { input, cacheRead, cacheWrite, output, reasoning } }: Outcome): object {
    const usage = {
      inputTokens: input,
      outputTokens: output + reasoning,
      totalTokens: input + cacheRead + cacheWrite + output + reasoning,
      cacheReadInputTokens: cacheRead || undefined,
      cacheWriteInputTokens: cacheWrite || undefined,
    };
    return { usage, metrics: { latencyMs: Math.max(Math.round(Date.now() - this.startTime), 0) } };
  }
}

function event(name: string, payload: object): string {
  return `event: ${name}\ndata: ${JSON.stringify(payload)}\n\n`;
}

function stopReason({ stopSequence, blocks }: Reply, { finish }: Outcome): string {
  if (finish !== 'stop') return STOP_REASONS[finish];
  if (blocks.some(({ type }) => type === 'refusal')) return STOP_REASONS.content_filter;
  return stopSequence === undefined ? STOP_REASONS.stop : 'stop_sequence';
}
