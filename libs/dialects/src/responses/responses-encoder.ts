import { totalInput, type GatewayError, type Usage } from '@sluice/core';
import type { AttemptContext } from '../client-request';
import type { Encoder, Outcome } from '../neutral/codecs';
import { unwrapInput } from '../neutral/custom-tool';
import type { Block, Reply } from '../neutral/reply';
import type { ToolNames } from '../neutral/tool-names';
import { annotationsOf, outputItem, outputPart, type ItemStatus } from './output-item';
import { GATEWAY_ID_MARKER } from './references';
import { itemKey } from './remembered-items';
import { responsesFailure } from './responses-error';
import { keepAliveEvent } from './responses-events';

export interface ResponseFacts {
  readonly model: string;
  /** The JSON members that repeat the request. */
  readonly echo: string;
  readonly toolNames: ToolNames;
  /** True if the client may later refer to the items by id instead of sending them. */
  readonly keepsItems: boolean;
}

/** Writes a reply as a response or its events. Each block is one item. */
export class ResponsesEncoder implements Encoder {
  readonly keepsText = true;
  readonly needsObjectArguments = false;
  private readonly suffix: string;
  private readonly items: { id: string; json: string }[] = [];
  private model: string;
  private sequence = 0;
  /** The JSON members that tie an event to the open item. */
  private itemMembers = '';
  private summaryStarted = false;
  /**
   * The block that has closed but is not yet reported as done, because the finish reason decides the last item's
   * status.
   */
  private closing: Block | undefined = undefined;

  constructor(
    private readonly facts: ResponseFacts,
    private readonly context: Pick<AttemptContext, 'request' | 'memory'>,
  ) {
    this.suffix = GATEWAY_ID_MARKER + context.request.id.replaceAll('-', '');
    this.model = facts.model;
  }

  writeBody(reply: Reply, outcome: Outcome): string {
    this.model = reply.model ?? this.model;
    for (const block of reply.blocks)
      this.finishItem(block, block === reply.blocks.at(-1) ? statusOf(outcome) : 'completed');
    return this.finalResponse(outcome);
  }

  start(reply: Reply): string {
    this.model = reply.model ?? this.model;
    const response = `"response":${this.response('in_progress', '"incomplete_details":null,"output":[],"usage":null')}`;
    return this.event('created', response) + this.event('in_progress', response);
  }

  open(block: Block): string {
    const before = this.done('completed');
    const { id, json } = this.item(block, 'in_progress');
    this.itemMembers = `"item_id":"${id}","output_index":${this.items.length}`;
    this.summaryStarted = false;
    const added = before + this.event('output_item.added', `"output_index":${this.items.length},"item":${json}`);
    const isMessage = block.type === 'text' || block.type === 'refusal';
    return isMessage ? added + this.partEvent('content_part.added', block) : added;
  }

  delta(block: Block, text: string): string {
    const delta = `"delta":${JSON.stringify(text)}`;
    switch (block.type) {
      case 'text':
        return this.event('output_text.delta', `${this.itemMembers},"content_index":0,${delta},"logprobs":[]`);
      case 'search':
        return '';
      case 'refusal':
        return this.event('refusal.delta', `${this.itemMembers},"content_index":0,${delta}`);
      case 'call':
        return this.facts.toolNames.original(block.name).kind
          ? ''
          : this.event('function_call_arguments.delta', `${this.itemMembers},${delta}`);
      case 'reasoning': {
        const added = this.summaryStarted ? '' : this.partEvent('reasoning_summary_part.added', { ...block, text: '' });
        this.summaryStarted = true;
        return added + this.event('reasoning_summary_text.delta', `${this.itemMembers},"summary_index":0,${delta}`);
      }
    }
  }

  close(block: Block): string {
    this.closing = block;
    return '';
  }

  end(_reply: Reply, outcome: Outcome): string {
    const status = statusOf(outcome);
    return this.done(status) + this.event(status, `"response":${this.finalResponse(outcome)}`);
  }

  failure(error: GatewayError): string {
    const response = this.response('failed', `"incomplete_details":null,"output":[${this.output()}],"usage":null`);
    return responsesFailure(error, JSON.parse(response) as object, this.sequence);
  }

  heartbeat(): string {
    return keepAliveEvent(this.sequence++);
  }

  private done(status: ItemStatus): string {
    const block = this.closing;
    if (block === undefined) return '';
    this.closing = undefined;
    const index = this.items.length;
    return (
      this.doneEvents(block) +
      this.event('output_item.done', `"output_index":${index},"item":${this.finishItem(block, status)}`)
    );
  }

  private doneEvents(block: Block): string {
    const { itemMembers } = this;
    const text = JSON.stringify(block.text);
    if (block.search !== undefined) {
      const steps = ['in_progress', 'searching', ...(block.search.failed ? [] : ['completed'])];
      return steps.map((step) => this.event(`web_search_call.${step}`, itemMembers)).join('');
    }
    if (block.type === 'reasoning') {
      if (!this.summaryStarted) return '';
      const done = this.event('reasoning_summary_text.done', `${itemMembers},"summary_index":0,"text":${text}`);
      return done + this.partEvent('reasoning_summary_part.done', block);
    }
    if (block.type !== 'call') {
      const [type, members] =
        block.type === 'text' ? ['output_text', `"text":${text},"logprobs":[]`] : ['refusal', `"refusal":${text}`];
      const annotations = annotationsOf(block).map((annotation, i) =>
        this.event(
          'output_text.annotation.added',
          `${itemMembers},"content_index":0,"annotation_index":${i},"annotation":${JSON.stringify(annotation)}`,
        ),
      );
      return (
        annotations.join('') +
        this.event(`${type}.done`, `${itemMembers},"content_index":0,${members}`) +
        this.partEvent('content_part.done', block)
      );
    }
    const { name, kind } = this.facts.toolNames.original(block.name);
    if (kind === 'search' || kind === 'shell') return '';
    if (kind === undefined)
      return this.event(
        'function_call_arguments.done',
        `${itemMembers},"name":${JSON.stringify(name)},"arguments":${text}`,
      );
    const input = JSON.stringify(unwrapInput(block.text));
    const delta = this.event('custom_tool_call_input.delta', `${itemMembers},"delta":${input}`);
    return delta + this.event('custom_tool_call_input.done', `${itemMembers},"input":${input}`);
  }

  private item(block: Block, status: ItemStatus): { id: string; json: string } {
    return outputItem(block, `${this.suffix}${this.items.length}`, status, this.facts.toolNames);
  }

  private finishItem(block: Block, status: ItemStatus): string {
    const item = this.item(block, status);
    this.items.push(item);
    return item.json;
  }

  private finalResponse(outcome: Outcome): string {
    if (this.facts.keepsItems) for (const { id, json } of this.items) this.context.memory.remember(itemKey(id), json);
    const status = statusOf(outcome);
    const reason = outcome.finish === 'length' ? 'max_output_tokens' : 'content_filter';
    const details = status === 'completed' ? 'null' : `{"reason":"${reason}"}`;
    return this.response(
      status,
      `"incomplete_details":${details},"output":[${this.output()}],"usage":${writeUsage(outcome.usage)}`,
    );
  }

  private output(): string {
    return this.items.map(({ json }) => json).join(',');
  }

  private response(status: string, members: string): string {
    const created = Math.floor(this.context.request.time / 1000);
    const completed = status === 'completed' ? Math.max(Math.floor(Date.now() / 1000), created) : null;
    const head = `"id":"resp${this.suffix}","object":"response","created_at":${created},"status":"${status}"`;
    return `{${head},"completed_at":${completed},"model":${JSON.stringify(this.model)},"error":null,${members},${this.facts.echo}}`;
  }

  private partEvent(type: string, block: Block): string {
    const index = block.type === 'reasoning' ? 'summary_index' : 'content_index';
    return this.event(type, `${this.itemMembers},"${index}":0,"part":${JSON.stringify(outputPart(block))}`);
  }

  private event(type: string, members: string): string {
    return `event: response.${type}\ndata: {"type":"response.${type}","sequence_number":${this.sequence++},${members}}\n\n`;
  }
}

function statusOf({ finish }: Outcome): 'completed' | 'incomplete' {
  return finish === 'length' || finish === 'content_filter' ? 'incomplete' : 'completed';
}

function writeUsage(usage: Usage): string {
  const input = totalInput(usage);
  const output = usage.output + usage.reasoning;
  return (
    `{"input_tokens":${input},"input_tokens_details":{"cached_tokens":${usage.cacheRead},"cache_write_tokens":${usage.cacheWrite}},` +
    `"output_tokens":${output},"output_tokens_details":{"reasoning_tokens":${usage.reasoning}},"total_tokens":${input + output}}`
  );
}
