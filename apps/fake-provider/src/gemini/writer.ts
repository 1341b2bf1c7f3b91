import { SSE, type Writer } from '../respond';
import { tryParseJson } from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import type { Block, ResponsePlan } from '../plan';
import type { ApiError } from '../api-error';
import { joinTokens } from '../tokens';
import { PAGE } from '../web-search';
import { showsServerCalls } from './reader';
import { alwaysSigns, thoughtSignature } from './signatures';

export class GeminiWriter implements Writer {
  readonly streamType = SSE;
  /** The block that carries the thought signature: the first function call, or else the text. */
  private readonly signed: Block | undefined;
  private sent = 0;

  constructor(
    private readonly plan: ResponsePlan,
    private readonly incoming: IncomingRequest,
  ) {
    const { blocks, prompt } = plan;
    const call = prompt.reasoning || alwaysSigns(prompt.model) ? blocks.find(({ kind }) => kind === 'call') : undefined;
    this.signed = call ?? (prompt.reasoning ? blocks.find(({ kind }) => kind === 'text') : undefined);
  }

  nonStreamingBody(): string {
    const parts = this.plan.blocks.map((block) => this.part(block, joinTokens(block.tokens), true));
    return this.response([...this.searchParts(), ...parts], this.plan.outputTokens, true);
  }

  start(): string {
    return this.searchParts()
      .map((part) => this.event(part, false))
      .join('');
  }

  open(): string {
    return '';
  }

  token(block: Block, _index: number, text: string): string {
    this.sent += this.plan.prompt.choiceCount;
    return block.kind === 'call' ? '' : this.event(this.part(block, text, false), false);
  }

  /** Sends a function call as a single event, since Gemini does not stream arguments. */
  close(block: Block): string {
    return block.kind === 'call' ? this.event(this.part(block, joinTokens(block.tokens), true), false) : '';
  }

  end(): string {
    return this.event(this.signed?.kind === 'text' ? this.part(this.signed, '', true) : { text: '' }, true);
  }

  /** Returns the error as bare JSON, since Gemini sends a mid-stream error without the `data:` prefix. */
  fail(_failure: ApiError, body: string): string {
    return body;
  }

  private event(part: object, last: boolean): string {
    return `data: ${this.response([part], this.sent, last)}\r\n\r\n`;
  }

  private part(block: Block, text: string, last: boolean): object {
    if (block.kind === 'thought') return { text, thought: true };
    const signature = last && block === this.signed ? thoughtSignature(this.incoming.signer) : undefined;
    return block.kind === 'text'
      ? { text, thoughtSignature: signature }
      : { functionCall: { name: block.tool.name, args: tryParseJson(text) }, thoughtSignature: signature };
  }

  private searchParts(): object[] {
    const { query } = this.plan;
    if (query === undefined || !showsServerCalls(this.incoming.body)) return [];
    const call = { id: 'search-1', toolType: 'GOOGLE_SEARCH_WEB' };
    const signature = thoughtSignature(this.incoming.signer);
    return [
      { toolCall: { ...call, args: { queries: [query] } }, thoughtSignature: signature },
      { toolResponse: { ...call, response: {} }, thoughtSignature: signature },
    ];
  }

  /** Returns the search and its citation. Gemini counts a segment's offsets in bytes, and omits a zero. */
  private grounding(): object | undefined {
    const { query, blocks } = this.plan;
    const cited = blocks.at(-1);
    if (query === undefined || cited === undefined) return undefined;
    const text = joinTokens(cited.tokens);
    return {
      webSearchQueries: [query],
      searchEntryPoint: { renderedContent: '<div class="container"></div>' },
      groundingChunks: [{ web: { uri: PAGE.url, title: PAGE.domain } }],
      groundingSupports: [{ segment: { endIndex: Buffer.byteLength(text), text }, groundingChunkIndices: [0] }],
    };
  }

  /** Serializes a response or a stream event. Usage is a running total, and omits the counts that are zero. */
  private response(parts: readonly object[], outputTokens: number, last: boolean): string {
    const { prompt, finish, inputTokens, reasoningTokens } = this.plan;
    const thoughts = Math.min(reasoningTokens, outputTokens);
    const content = { parts: parts.length > 0 ? parts : undefined, role: 'model' };
    const finishReason = !last ? undefined : finish === 'length' ? 'MAX_TOKENS' : 'STOP';
    const groundingMetadata = last ? this.grounding() : undefined;
    const candidates: object[] = [];
    for (let index = 0; index < prompt.choiceCount; index++)
      candidates.push({ content, finishReason, index, groundingMetadata });
    return JSON.stringify({
      candidates,
      usageMetadata: {
        promptTokenCount: inputTokens,
        candidatesTokenCount: outputTokens - thoughts || undefined,
        totalTokenCount: inputTokens + outputTokens,
        thoughtsTokenCount: thoughts || undefined,
      },
      modelVersion: prompt.model,
      responseId: this.incoming.digest.slice(0, 22),
    });
  }
}
