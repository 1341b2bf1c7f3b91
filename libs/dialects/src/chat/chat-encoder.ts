import { totalInput, type Usage } from '@sluice/core';
import type { AttemptContext } from '../client-request';
import type { Encoder, Outcome } from '../neutral/codecs';
import { unwrapInput } from '../neutral/custom-tool';
import type { Block, Reply } from '../neutral/reply';
import { encodeReasoning } from '../neutral/signed-reasoning';
import type { ToolNames } from '../neutral/tool-names';
import { urlCitation } from '../search/search-output';

const DELTA_FIELDS = { text: 'content', refusal: 'refusal', reasoning: 'reasoning_content' } as const;

/** Writes a reply as a chat completion or its chunks. */
export class ChatEncoder implements Encoder {
  readonly keepsText = false;
  readonly needsObjectArguments = false;
  /** The text with which every chunk starts. */
  private head = '';
  private callIndex = -1;

  constructor(
    private readonly request: AttemptContext['request'],
    private readonly model: string,
    private readonly toolNames: ToolNames,
    private readonly wantsUsage: boolean,
  ) {}

  writeBody(reply: Reply, { finish, usage }: Outcome): string {
    const joined = { text: '', refusal: '', reasoning: '' };
    const calls: object[] = [];
    for (const block of reply.blocks) {
      if (block.type === 'call') calls.push(this.call(block));
      else if (block.type !== 'search') joined[block.type] += block.text;
    }
    const message = JSON.stringify({
      role: 'assistant',
      content: joined.text || (calls.length > 0 || joined.refusal ? null : ''),
      refusal: joined.refusal || null,
      annotations: annotations(reply),
      reasoning_content: joined.reasoning || undefined,
      reasoning_details: reasoningDetails(reply),
      tool_calls: calls.length > 0 ? calls : undefined,
    });
    const choice = `{"index":0,"message":${message},"logprobs":null,"finish_reason":"${finish}"}`;
    return `${this.envelope('chat.completion', reply)}${choice}],"usage":${writeUsage(usage)}}`;
  }

  start(reply: Reply): string {
    this.head = `data: ${this.envelope('chat.completion.chunk', reply)}`;
    return this.chunk('{"role":"assistant","content":""}');
  }

  open(block: Block): string {
    if (block.type !== 'call') return '';
    this.callIndex++;
    return this.isCustom(block) ? '' : this.callChunk(this.call(block));
  }

  delta(block: Block, text: string): string {
    if (block.type === 'search') return '';
    if (block.type !== 'call') return this.chunk(`{"${DELTA_FIELDS[block.type]}":${JSON.stringify(text)}}`);
    return this.isCustom(block) ? '' : this.callChunk({ function: { arguments: text } });
  }

  /** Writes a custom tool's call when it closes, because its input can only be extracted from complete arguments. */
  close(block: Block): string {
    return block.type === 'call' && this.isCustom(block) ? this.callChunk(this.call(block)) : '';
  }

  end(reply: Reply, { finish, usage }: Outcome): string {
    // The details go in one chunk, because the SDKs overwrite an unknown field with each new value.
    const details = reasoningDetails(reply);
    const signedParts = details === undefined ? '' : this.chunk(JSON.stringify({ reasoning_details: details }));
    const cited = annotations(reply);
    const citations = cited === undefined ? '' : this.chunk(JSON.stringify({ annotations: cited }));
    const counts = this.wantsUsage ? `${this.head}],"usage":${writeUsage(usage)}}\n\n` : '';
    return `${citations}${signedParts}${this.chunk('{}', `"${finish}"`)}${counts}data: [DONE]\n\n`;
  }

  private envelope(object: string, { model = this.model }: Reply): string {
    const { id, time } = this.request;
    return `{"id":"chatcmpl-${id}","object":"${object}","created":${Math.floor(time / 1000)},"model":${JSON.stringify(model)},"choices":[`;
  }

  private chunk(delta: string, finish = 'null'): string {
    return `${this.head}{"index":0,"delta":${delta},"finish_reason":${finish}}]}\n\n`;
  }

  private callChunk(call: object): string {
    return this.chunk(JSON.stringify({ tool_calls: [{ index: this.callIndex, ...call }] }));
  }

  private call({ id, name: portable, text }: Block): object {
    const { name, kind } = this.toolNames.original(portable);
    return kind === 'custom'
      ? { id, type: 'custom', custom: { name, input: unwrapInput(text) } }
      : { id, type: 'function', function: { name, arguments: text } };
  }

  private isCustom({ name }: Block): boolean {
    return this.toolNames.original(name).kind === 'custom';
  }
}

/**
 * Returns the signed reasoning as OpenRouter's `reasoning_details`, which many clients send back. Chat has no such
 * field of its own.
 */
function reasoningDetails({ blocks }: Reply): object[] | undefined {
  const signedParts = blocks.flatMap(({ signed }) => signed ?? []);
  if (signedParts.length === 0) return undefined;
  return signedParts.map((signed, index) => ({ type: 'reasoning.encrypted', data: encodeReasoning(signed), index }));
}

function annotations({ blocks }: Reply): object[] | undefined {
  const all = blocks.flatMap(({ citations }) => citations ?? []);
  if (all.length === 0) return undefined;
  return all.map((citation) => ({ type: 'url_citation', url_citation: urlCitation(citation) }));
}

function writeUsage(usage: Usage): string {
  const input = totalInput(usage);
  const output = usage.output + usage.reasoning;
  return (
    `{"prompt_tokens":${input},"completion_tokens":${output},"total_tokens":${input + output},` +
    `"prompt_tokens_details":{"cached_tokens":${usage.cacheRead},"cache_write_tokens":${usage.cacheWrite}},` +
    `"completion_tokens_details":{"reasoning_tokens":${usage.reasoning}}}`
  );
}
