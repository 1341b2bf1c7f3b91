import { SSE, type Writer } from '../respond';
import { tryParseJson } from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import type { Block, ResponsePlan } from '../plan';
import type { ApiError } from '../api-error';
import { joinTokens } from '../tokens';
import { bindingOf } from '../thinking-binding';
import { SEARCH_TOOL } from '../web-search';
import { citation, searchResultBlock } from './search';

const FINISH_REASONS = {
  stop: 'end_turn',
  sequence: 'stop_sequence',
  length: 'max_tokens',
  calls: 'tool_use',
} as const;

/** A search is two content blocks: the call and its result. */
const SEARCH_BLOCKS = 2;

export class AnthropicWriter implements Writer {
  readonly streamType = `${SSE}; charset=utf-8`;

  constructor(
    private readonly plan: ResponsePlan,
    private readonly incoming: IncomingRequest,
    private readonly issuer = 'anthropic',
  ) {}

  nonStreamingBody(): string {
    const { blocks, finish, sequence, outputTokens } = this.plan;
    const content = blocks.flatMap((block, index) => {
      const content = this.block(block, index, joinTokens(block.tokens));
      return this.followsSearch(block) ? [...this.searchBlocks({ query: this.plan.query }), content] : content;
    });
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
    if (this.followsSearch(block)) return this.openAfterSearch(block, index);
    return (
      event('content_block_start', { index, content_block: this.block(block, index) }) +
      (index === 0 ? event('ping', {}) : '') +
      (block.kind === 'call' ? delta(index, 'input_json_delta', 'partial_json', '') : '')
    );
  }

  token({ kind, tokens }: Block, index: number, text: string): string {
    if (kind === 'text')
      return delta(this.plan.query === undefined ? index : index + SEARCH_BLOCKS, 'text_delta', 'text', text);
    if (kind === 'thought') return delta(index, 'thinking_delta', 'thinking', text);
    // A tool call without arguments gets no delta beyond the empty one that `open` sent.
    return tokens.length === 1 && text === '{}' ? '' : delta(index, 'input_json_delta', 'partial_json', text);
  }

  close(block: Block, index: number): string {
    if (this.followsSearch(block)) return event('content_block_stop', { index: index + SEARCH_BLOCKS });
    const { kind, tokens } = block;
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

  private followsSearch({ kind }: Block): boolean {
    return kind === 'text' && this.plan.query !== undefined;
  }

  private searchBlocks(input: object): [call: object, result: object] {
    const id = `srvtoolu_01${this.incoming.id(0, 22)}`;
    return [{ type: 'server_tool_use', id, name: SEARCH_TOOL, input }, searchResultBlock(id, this.incoming.signer)];
  }

  private openAfterSearch(block: Block, index: number): string {
    const [call, result] = this.searchBlocks({});
    const cited = { type: 'citations_delta', citation: citation(this.incoming.signer) };
    return (
      event('content_block_start', { index, content_block: call }) +
      delta(index, 'input_json_delta', 'partial_json', JSON.stringify({ query: this.plan.query })) +
      event('content_block_stop', { index }) +
      event('content_block_start', { index: index + 1, content_block: result }) +
      event('content_block_stop', { index: index + 1 }) +
      event('content_block_start', { index: index + SEARCH_BLOCKS, content_block: this.block(block, index) }) +
      event('content_block_delta', { index: index + SEARCH_BLOCKS, delta: cited })
    );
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
        if (this.plan.query === undefined) return { type: 'text', text: text ?? '' };
        return {
          type: 'text',
          text: text ?? '',
          citations: text === undefined ? [] : [citation(this.incoming.signer)],
        };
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
      server_tool_use:
        final && this.plan.query !== undefined ? { web_search_requests: 1, web_fetch_requests: 0 } : undefined,
    };
  }

  private sign(text: string): string {
    return this.incoming.signer.sign(this.issuer, text, bindingOf(this.plan.prompt));
  }
}

function event(type: string, fields: object): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
}

function delta(index: number, type: string, field: string, text: string): string {
  return `event: content_block_delta\ndata: {"type":"content_block_delta","index":${index},"delta":{"type":"${type}","${field}":${JSON.stringify(text)}}}\n\n`;
}
