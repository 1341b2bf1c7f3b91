import type { Writer } from '../respond';
import type { Chunk } from '../call';
import { tryParseJson } from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import type { Block, ResponsePlan } from '../plan';
import type { ApiError } from '../api-error';
import { joinTokens } from '../tokens';
import { isClaude } from '../claude-models';
import { isMistral, MISTRAL_ID_LENGTH } from '../mistral';
import { bindingOf } from '../thinking-binding';
import { exceptionFrame } from './dialect';
import { frame } from './frames';

const FINISH_REASONS = {
  stop: 'end_turn',
  sequence: 'stop_sequence',
  length: 'max_tokens',
  calls: 'tool_use',
} as const;

export class BedrockWriter implements Writer {
  readonly streamType = 'application/vnd.amazon.eventstream';

  constructor(
    private readonly plan: ResponsePlan,
    private readonly incoming: IncomingRequest,
  ) {}

  nonStreamingBody(): string {
    const content = this.plan.blocks.map((block, index) => this.block(block, index));
    const output = { message: { role: 'assistant', content } };
    return JSON.stringify({ output, stopReason: FINISH_REASONS[this.plan.finish], ...this.metadata() });
  }

  start(): Chunk {
    return event('messageStart', { role: 'assistant' });
  }

  /** Returns the start event of a tool call. Text and reasoning blocks have no start event. */
  open(block: Block, index: number): Chunk {
    if (block.kind !== 'call') return '';
    const toolUse = { toolUseId: this.callId(index), name: block.tool.name };
    return event('contentBlockStart', { contentBlockIndex: index, start: { toolUse } });
  }

  token({ kind, tokens }: Block, index: number, text: string): Chunk {
    if (kind === 'text') return delta(index, { text });
    if (kind === 'thought') return delta(index, { reasoningContent: { text } });
    // For a call without arguments, Claude sends an empty fragment and other models send `{}`.
    const empty = tokens.length === 1 && text === '{}' && isClaude(this.plan.prompt.model);
    return delta(index, { toolUse: { input: empty ? '' : text } });
  }

  close({ kind, tokens }: Block, index: number): Chunk {
    const stop = event('contentBlockStop', { contentBlockIndex: index });
    if (kind !== 'thought') return stop;
    return Buffer.concat([delta(index, { reasoningContent: { signature: this.sign(joinTokens(tokens)) } }), stop]);
  }

  end(): Chunk {
    const stop = event('messageStop', { stopReason: FINISH_REASONS[this.plan.finish] });
    return Buffer.concat([stop, event('metadata', this.metadata())]);
  }

  fail(failure: ApiError, body: string): Chunk {
    return exceptionFrame(failure, body);
  }

  private block(block: Block, index: number): object {
    const text = joinTokens(block.tokens);
    switch (block.kind) {
      case 'thought':
        return { reasoningContent: { reasoningText: { text, signature: this.sign(text) } } };
      case 'text':
        return { text };
      case 'call':
        return { toolUse: { toolUseId: this.callId(index), name: block.tool.name, input: tryParseJson(text) } };
    }
  }

  private metadata(): object {
    const { inputTokens, outputTokens, script } = this.plan;
    return {
      usage: { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens },
      metrics: { latencyMs: script.latency },
    };
  }

  private callId(index: number): string {
    if (isMistral(this.plan.prompt.model)) return this.incoming.id(index, MISTRAL_ID_LENGTH);
    return `tooluse_${this.incoming.id(index, 22)}`;
  }

  private sign(text: string): string {
    return this.incoming.signer.sign('bedrock', text, bindingOf(this.plan.prompt));
  }
}

/** Encodes one stream event. The field `p` is padding, which every real Bedrock event has. */
function event(type: string, fields: object): Buffer {
  return frame('event', type, JSON.stringify({ ...fields, p: 'abcdefgh' }));
}

function delta(contentBlockIndex: number, fields: object): Buffer {
  return event('contentBlockDelta', { contentBlockIndex, delta: fields });
}
