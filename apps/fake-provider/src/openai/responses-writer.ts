import { SSE, type Writer } from '../respond';
import { stringsAt } from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import type { Block, ResponsePlan } from '../plan';
import type { ApiError } from '../api-error';
import { joinTokens } from '../tokens';
import { PAGE } from '../web-search';
import { errorOf } from './dialect';
import { encryptedReasoning } from './responses-reasoning';
import { repeatedSettings } from './responses-settings';

const CREATED = 1_700_000_000;

export class ResponsesWriter implements Writer {
  readonly streamType = SSE;
  readonly id: string;
  private readonly itemIds: readonly string[];
  private readonly encrypted: boolean;
  private readonly done: object[] = [];
  private sequence = 0;

  constructor(
    private readonly plan: ResponsePlan,
    private readonly incoming: IncomingRequest,
  ) {
    const { body, signer, digest } = incoming;
    const storedId = (prefix: string): string =>
      body.store === false ? `${prefix}_${digest.slice(0, 48)}` : signer.id(prefix, digest);
    this.id = storedId('resp');
    this.itemIds = plan.blocks.map((block, index) => {
      if (block.kind === 'thought') return storedId('rs');
      const prefix = block.kind === 'text' ? 'msg' : block.tool.freeText === true ? 'ctc' : 'fc';
      return `${prefix}_${digest.slice(0, 46)}${index.toString(16).padStart(2, '0')}`;
    });
    this.encrypted = stringsAt(body.include, 'include').includes('reasoning.encrypted_content');
  }

  nonStreamingBody(): string {
    const output = this.plan.blocks.flatMap((block, index) => {
      const item = this.item(block, index, joinTokens(block.tokens));
      return this.followsSearch(index) ? [this.searchItem('completed'), item] : item;
    });
    return JSON.stringify(this.finished(output));
  }

  nonStreamingError(failure: ApiError): string {
    return JSON.stringify(this.failed(failure));
  }

  start(): string {
    const response = this.response('in_progress', []);
    return this.event('response.created', { response }) + this.event('response.in_progress', { response });
  }

  open(block: Block, index: number): string {
    const search = this.followsSearch(index) ? this.searchEvents(index) : '';
    const added = this.event('response.output_item.added', {
      output_index: this.outputIndex(index),
      item: this.item(block, index),
    });
    return search + added + this.partEvent(block, index, 'added', '');
  }

  token(block: Block, index: number, delta: string): string {
    return this.textEvent(block, index, 'delta', { delta });
  }

  close(block: Block, index: number): string {
    const text = joinTokens(block.tokens);
    const item = this.item(block, index, text);
    this.done.push(item);
    const fields =
      block.kind !== 'call'
        ? { text }
        : block.tool.freeText === true
          ? { input: text }
          : { name: block.tool.name, arguments: text };
    const annotated = this.followsSearch(index)
      ? this.itemEvent('output_text.annotation.added', index, {
          content_index: 0,
          annotation_index: 0,
          annotation: citation(text),
        })
      : '';
    return (
      annotated +
      this.textEvent(block, index, 'done', fields) +
      this.partEvent(block, index, 'done', text) +
      this.event('response.output_item.done', { output_index: this.outputIndex(index), item })
    );
  }

  end(): string {
    return this.event(`response.${this.status()}`, { response: this.finished(this.done) });
  }

  fail(failure: ApiError): string {
    return (
      this.event('error', { error: errorOf(failure) }) +
      this.event('response.failed', { response: this.failed(failure) })
    );
  }

  private followsSearch(index: number): boolean {
    return this.plan.query !== undefined && this.plan.blocks[index]?.kind === 'text';
  }

  private outputIndex(index: number): number {
    return this.followsSearch(index) ? index + 1 : index;
  }

  /** Returns the search's item. As with OpenAI, the sources are listed only if the request includes them. */
  private searchItem(status: 'in_progress' | 'completed'): { id: string; [field: string]: unknown } {
    const { query } = this.plan;
    const listed = stringsAt(this.incoming.body.include, 'include').includes('web_search_call.action.sources');
    const sources = listed ? [{ type: 'url', url: PAGE.url }] : undefined;
    const action = status === 'completed' ? { type: 'search', query, queries: [query], sources } : undefined;
    return { id: `ws_${this.incoming.digest.slice(0, 48)}`, type: 'web_search_call', status, action };
  }

  private searchEvents(output_index: number): string {
    const item = this.searchItem('completed');
    this.done.push(item);
    return (
      this.event('response.output_item.added', { output_index, item: this.searchItem('in_progress') }) +
      ['in_progress', 'searching', 'completed']
        .map((step) => this.event(`response.web_search_call.${step}`, { output_index, item_id: item.id }))
        .join('') +
      this.event('response.output_item.done', { output_index, item })
    );
  }

  private outputText(text: string): object {
    const annotations = this.plan.query === undefined || text === '' ? [] : [citation(text)];
    return { type: 'output_text', annotations, logprobs: [], text };
  }

  private event(type: string, fields: object): string {
    return `event: ${type}\ndata: ${JSON.stringify({ type, sequence_number: this.sequence++, ...fields })}\n\n`;
  }

  private itemEvent(type: string, index: number, fields: object): string {
    return this.event(`response.${type}`, {
      item_id: this.itemIds[index],
      output_index: this.outputIndex(index),
      ...fields,
    });
  }

  private partEvent({ kind }: Block, index: number, step: 'added' | 'done', text: string): string {
    if (kind === 'call') return '';
    return kind === 'text'
      ? this.itemEvent(`content_part.${step}`, index, { content_index: 0, part: this.outputText(text) })
      : this.itemEvent(`reasoning_summary_part.${step}`, index, { summary_index: 0, part: summaryText(text) });
  }

  private textEvent(block: Block, index: number, step: 'delta' | 'done', fields: object): string {
    switch (block.kind) {
      case 'text':
        return this.itemEvent(`output_text.${step}`, index, { content_index: 0, ...fields, logprobs: [] });
      case 'thought':
        return this.itemEvent(`reasoning_summary_text.${step}`, index, { summary_index: 0, ...fields });
      case 'call': {
        const name = block.tool.freeText === true ? 'custom_tool_call_input' : 'function_call_arguments';
        return this.itemEvent(`${name}.${step}`, index, fields);
      }
    }
  }

  /** Returns an output item. Without `text`, returns the empty item that `response.output_item.added` carries. */
  private item(block: Block, index: number, text?: string): object {
    const id = this.itemIds[index];
    const begun = text === undefined;
    switch (block.kind) {
      case 'thought': {
        const encrypted_content = this.encrypted && !begun ? encryptedReasoning(this.incoming.signer) : undefined;
        return { id, type: 'reasoning', encrypted_content, summary: begun ? [] : [summaryText(text)] };
      }
      case 'text': {
        const status = begun ? 'in_progress' : index === this.plan.blocks.length - 1 ? this.status() : 'completed';
        return { id, type: 'message', status, role: 'assistant', content: begun ? [] : [this.outputText(text)] };
      }
      case 'call': {
        const { name, namespace, freeText } = block.tool;
        const status = begun ? 'in_progress' : 'completed';
        const call = { id, status, call_id: `call_${this.incoming.id(index, 24)}`, name, namespace };
        return freeText === true
          ? { type: 'custom_tool_call', ...call, input: text ?? '' }
          : { type: 'function_call', ...call, arguments: text ?? '' };
      }
    }
  }

  private status(): string {
    return this.plan.finish === 'length' ? 'incomplete' : 'completed';
  }

  private finished(output: readonly object[]): object {
    const { inputTokens, outputTokens, reasoningTokens } = this.plan;
    return this.response(this.status(), output, null, {
      input_tokens: inputTokens,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: outputTokens,
      output_tokens_details: { reasoning_tokens: reasoningTokens },
      total_tokens: inputTokens + outputTokens,
    });
  }

  private failed({ code, message }: ApiError): object {
    return this.response('failed', this.done, { code, message });
  }

  private response(
    status: string,
    output: readonly object[],
    error: object | null = null,
    usage: object | null = null,
  ): object {
    const { body } = this.incoming;
    const { prompt } = this.plan;
    return {
      id: this.id,
      object: 'response',
      created_at: CREATED,
      status,
      error,
      incomplete_details: status === 'incomplete' ? { reason: 'max_output_tokens' } : null,
      completed_at: status === 'completed' ? CREATED : null,
      max_output_tokens: prompt.maxTokens ?? null,
      model: prompt.model,
      output,
      parallel_tool_calls: prompt.parallel,
      usage,
      ...repeatedSettings(body),
    };
  }
}

function citation(text: string): object {
  return { type: 'url_citation', url: PAGE.url, title: PAGE.title, start_index: 0, end_index: text.length };
}

function summaryText(text: string): object {
  return { type: 'summary_text', text };
}
