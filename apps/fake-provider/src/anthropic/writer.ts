import { SSE, type Writer } from '../respond';
import { tryParseJson } from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import type { Block, ResponsePlan } from '../plan';
import type { ApiError } from '../api-error';
import { joinTokens } from '../tokens';

const FINISH_REASONS = {
  stop: 'end_turn',
  sequence: 'stop_sequence',
  length: 'max_tokens',
  calls: 'tool_use',
} as const;

export class AnthropicWriter implements Writer {
  readonly streamType = `${SSE}; charset=utf-8`;

  constructor(
    private readonly plan: ResponsePlan,
    private readonly incoming: IncomingRequest,
  ) {}

  nonStreamingBody(): string {
    const { blocks, finish, sequence, outputTokens } = this.plan;
    const content = blocks.map((block, index) => this.block(block, index, joinTokens(block.tokens)));
    return JSON.stringify(
      this.message(content, FINISH_REASONS[finish], sequence ?? null, this.usage(outputTokens, true)),
    );
  }

  /** Returns `message_start`. Its usage is a running total, in which the real API already counts some output. */
  start(): string {
    const usage = this.usage(Math.min(this.plan.outputTokens, 1), false);
    return event('message_start', { message: this.message([], null, null, usage) });
  }

  open(block: Block, index: number): string {
    return (
      event('content_block_start', { index, content_block: this.block(block, index) }) +
      (index === 0 ? event('ping', {}) : '') +
      (block.kind === 'call' ? delta(index, 'input_json_delta', 'partial_json', '') : '')
    );
  }

  token({ kind, tokens }: Block, index: number, text: string): string {
    if (kind === 'text') return delta(index, 'text_delta', 'text', text);
    if (kind === 'thought') return delta(index, 'thinking_delta', 'thinking', text);
    // A tool call without arguments gets no delta beyond the empty one that `open` sent.
    return tokens.length === 1 && text === '{}' ? '' : delta(index, 'input_json_delta', 'partial_json', text);
  }

  close({ kind, tokens }: Block, index: number): string {
    const signature =
      kind === 'thought' ? delta(index, 'signature_delta', 'signature', this.sign(joinTokens(tokens))) : '';
    return signature + event('content_block_stop', { index });
  }

  end(): string {
    const { finish, sequence, outputTokens } = this.plan;
    const ending = { stop_reason: FINISH_REASONS[finish], stop_sequence: sequence ?? null };
    return event('message_delta', { delta: ending, usage: this.usage(outputTokens, true) }) + event('message_stop', {});
  }

  fail(_failure: ApiError, body: string): string {
    return `event: error\ndata: ${body}\n\n`;
  }

  private message(content: readonly object[], reason: string | null, sequence: string | null, usage: object): object {
    return {
      id: `msg_01${this.incoming.digest.slice(0, 22)}`,
      type: 'message',
      role: 'assistant',
      model: this.plan.prompt.model,
      content,
      stop_reason: reason,
      stop_sequence: sequence,
      usage,
    };
  }

  /** Returns a content block. Without `text`, returns the empty block that `content_block_start` carries. */
  private block(block: Block, index: number, text?: string): object {
    switch (block.kind) {
      case 'thought':
        return { type: 'thinking', thinking: text ?? '', signature: text === undefined ? '' : this.sign(text) };
      case 'text':
        return { type: 'text', text: text ?? '' };
      case 'call': {
        const id = `toolu_01${this.incoming.id(index, 22)}`;
        return { type: 'tool_use', id, name: block.tool.name, input: tryParseJson(text ?? '{}') };
      }
    }
  }

  private usage(outputTokens: number, final: boolean): object {
    const { inputTokens, reasoningTokens } = this.plan;
    return {
      input_tokens: inputTokens,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: 0,
      output_tokens: outputTokens,
      output_tokens_details: final && reasoningTokens > 0 ? { thinking_tokens: reasoningTokens } : undefined,
    };
  }

  private sign(text: string): string {
    return this.incoming.signer.sign('anthropic', text);
  }
}

function event(type: string, fields: object): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
}

function delta(index: number, type: string, field: string, text: string): string {
  return `event: content_block_delta\ndata: {"type":"content_block_delta","index":${index},"delta":{"type":"${type}","${field}":${JSON.stringify(text)}}}\n\n`;
}
