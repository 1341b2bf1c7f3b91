import { SSE, type Writer } from '../respond';
import { isJsonObject } from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import { MemoCache } from '../memo-cache';
import { isMistral, MISTRAL_ID_LENGTH } from '../mistral';
import type { Block, ResponsePlan } from '../plan';
import type { ApiError } from '../api-error';
import { joinTokens } from '../tokens';

const CREATED = 1_700_000_000;
const FINISH_REASONS = { stop: 'stop', sequence: 'stop', length: 'length', calls: 'tool_calls' } as const;

/** Caches serialized responses. Load tests repeat their requests, and the provider must not be the bottleneck. */
const responseCache = new MemoCache<string>(64);

export class ChatWriter implements Writer {
  readonly streamType = SSE;
  private head = '';
  private tail = '';
  private withUsage = false;
  private calls = 0;

  constructor(
    private readonly plan: ResponsePlan,
    private readonly incoming: IncomingRequest,
  ) {}

  nonStreamingBody(): string {
    const { isDefaultText, inputTokens, outputTokens, finish, prompt } = this.plan;
    if (!isDefaultText || outputTokens > 1000) return this.serialize();
    const key = `${inputTokens} ${outputTokens} ${prompt.choiceCount} ${finish} ${prompt.model}`;
    return responseCache.getOrCompute(key, () => this.serialize());
  }

  start(): string {
    const options = this.incoming.body.stream_options;
    this.withUsage = isJsonObject(options) && options.include_usage === true;
    this.head = `data: {"id":"${this.id()}","object":"chat.completion.chunk","created":${CREATED},"model":${JSON.stringify(this.plan.prompt.model)},"choices":[`;
    this.tail = this.withUsage ? '],"usage":null}\n\n' : ']}\n\n';
    return this.events(`{"role":"assistant","content":${this.onlyCalls() ? 'null' : '""'}}`);
  }

  open(block: Block, index: number): string {
    if (block.kind !== 'call') return '';
    const call = { index: this.calls++, ...this.toolCall(block.tool.name, index, '') };
    return this.events(JSON.stringify({ tool_calls: [call] }));
  }

  token({ kind }: Block, _index: number, text: string): string {
    const json = JSON.stringify(text);
    if (kind === 'text') return this.events(`{"content":${json}}`);
    if (kind === 'thought') return this.events(`{"reasoning_content":${json}}`);
    return this.events(`{"tool_calls":[{"index":${this.calls - 1},"function":{"arguments":${json}}}]}`);
  }

  close(): string {
    return '';
  }

  end(): string {
    const usage = this.withUsage ? `${this.head}],"usage":${JSON.stringify(this.usage())}}\n\n` : '';
    const finish = this.plan.script.finish === 0 ? '' : this.events('{}', `"${FINISH_REASONS[this.plan.finish]}"`);
    return `${finish}${usage}data: [DONE]\n\n`;
  }

  fail(_failure: ApiError, body: string): string {
    return `data: ${body}\n\n`;
  }

  private serialize(): string {
    const { blocks, prompt, finish } = this.plan;
    const textOf = (kind: Block['kind']): string | undefined => {
      const block = blocks.find((candidate) => candidate.kind === kind);
      return block && joinTokens(block.tokens);
    };
    const calls = blocks.flatMap((block, index) =>
      block.kind === 'call' ? [this.toolCall(block.tool.name, index, joinTokens(block.tokens))] : [],
    );
    const message = {
      role: 'assistant',
      content: this.onlyCalls() ? null : (textOf('text') ?? ''),
      reasoning_content: textOf('thought'),
      tool_calls: calls.length > 0 ? calls : undefined,
      refusal: null,
    };
    return JSON.stringify({
      id: this.id(),
      object: 'chat.completion',
      created: CREATED,
      model: prompt.model,
      choices: Array.from({ length: prompt.choiceCount }, (_, index) => ({
        index,
        message,
        logprobs: null,
        finish_reason: FINISH_REASONS[finish],
      })),
      usage: this.usage(),
    });
  }

  private events(delta: string, reason = 'null'): string {
    let events = '';
    for (let index = 0; index < this.plan.prompt.choiceCount; index++) {
      events += `${this.head}{"index":${index},"delta":${delta},"logprobs":null,"finish_reason":${reason}}${this.tail}`;
    }
    return events;
  }

  private id(): string {
    return `chatcmpl-${this.plan.isDefaultText ? 'fake' : this.incoming.digest.slice(0, 29)}`;
  }

  private onlyCalls(): boolean {
    const { blocks } = this.plan;
    return blocks.at(-1)?.kind === 'call' && blocks.every(({ kind }) => kind !== 'text');
  }

  private toolCall(name: string, index: number, text: string): object {
    const id = isMistral(this.plan.prompt.model)
      ? this.incoming.id(index, MISTRAL_ID_LENGTH)
      : `call_${this.incoming.id(index, 24)}`;
    return { id, type: 'function', function: { name, arguments: text } };
  }

  private usage(): object {
    const { inputTokens, outputTokens, reasoningTokens } = this.plan;
    return {
      prompt_tokens: inputTokens,
      completion_tokens: outputTokens,
      total_tokens: inputTokens + outputTokens,
      completion_tokens_details: reasoningTokens > 0 ? { reasoning_tokens: reasoningTokens } : undefined,
    };
  }
}
