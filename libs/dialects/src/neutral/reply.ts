import { formatSize, malformedAnswer, type Counts, type Usage } from '@sluice/core';
import { unusableOutput } from '../errors/answer-failures';
import { RawJson } from '../json/raw-json';
import { PORTABLE_ID } from './call-ids';
import type { Seal } from './seal';

export type Finish = 'stop' | 'tool_calls' | 'length' | 'content_filter';

/** One run of output. Blocks never overlap: each is closed before the next opens. */
export interface Block {
  readonly type: 'text' | 'refusal' | 'reasoning' | 'call';
  /** For a call, its arguments. Plain text is left out of a stream whose encoder does not need it. */
  text: string;
  /** Of a call. */
  readonly id: string;
  readonly name: string;
  /** All reasoning has one by the time that it is closed. */
  seal: Seal | undefined;
}

export interface BlockListener {
  /** Output has begun, though there may be nothing to show yet. */
  start(): void;
  opened(block: Block): void;
  grew(block: Block, text: string): void;
  closed(block: Block): void;
}

export interface ReplyOptions {
  readonly issuer: string;
  /** Makes the ids of calls that came without a usable one. */
  readonly requestId: string;
  /** Ids that earlier answers have taken. */
  readonly usedIds: ReadonlySet<string>;
  /** The tool that stands in for an output schema. Its arguments are the answer's text. */
  readonly outputTool: string | undefined;
  readonly keepsText: boolean;
  readonly maxSize: number;
}

/** Counted against the size limit for each block, so that empty ones cannot pile up. */
const BLOCK_OVERHEAD = 256;

/** An answer in the form where all dialects meet. A decoder builds it, from a whole answer or event by event. */
export class Reply {
  readonly blocks: Block[] = [];
  model: string | undefined = undefined;
  finish: Finish | undefined = undefined;
  /** `null` if it stopped at a sequence and did not say which. */
  stopSequence: string | null | undefined = undefined;
  usage: Usage | undefined = undefined;
  /** The tier and the hosted calls that have been seen, for when no usage comes. */
  readonly extras: { serviceTier?: string; tools?: Counts } = {};
  /** The usage came before any work, and is not billed if none follows. */
  usageIsForecast = false;
  /** How many pieces of output there have been, and their length, for estimates. */
  pieces = 0;
  length = 0;
  private open: Block | undefined = undefined;
  private readonly callIds = new Set<string>();
  private chars = 0;
  private keptSize = 0;
  /** Text that would spoil the JSON if the output tool is called after all. */
  private preamble = '';
  private outputCall: 'awaited' | 'open' | 'done' | undefined;

  constructor(
    private readonly options: ReplyOptions,
    private readonly listener?: BlockListener,
  ) {
    this.outputCall = options.outputTool === undefined ? undefined : 'awaited';
  }

  /** The model has begun to think. That may be withheld and take minutes, so it counts as output from its start. */
  beginReasoning(): void {
    this.pieces++;
    this.listener?.start();
  }

  text(text: string): void {
    if (this.outputCall === undefined) this.append('text', text);
    else if (this.outputCall === 'awaited') this.preamble += this.keep(text);
  }

  refusal(text: string): void {
    this.append('refusal', text);
  }

  reasoning(text: string): void {
    this.append('reasoning', text);
  }

  /** Closes the reasoning that is open, or adds some with no text. `coversText` says that the provider signed the text. */
  seal(facts: Pick<Seal, 'kind' | 'data' | 'id' | 'next'>, coversText = false): void {
    const block = this.open?.type === 'reasoning' ? this.open : this.start('reasoning');
    this.keep(facts.data);
    this.pieces++;
    block.seal = this.toSeal(facts, coversText ? block.text : undefined);
    this.endBlock();
  }

  call(id: string | undefined, name: string): void {
    if (name === '') throw unusableOutput('has a tool call with no name');
    this.pieces++;
    if (name === this.options.outputTool) {
      this.endBlock();
      this.preamble = '';
      // A second call would follow the first one's JSON with more.
      if (this.outputCall !== 'done') this.outputCall = 'open';
      return;
    }
    this.flushPreamble();
    const usable = id !== undefined && PORTABLE_ID.test(id) && !this.callIds.has(id) && !this.options.usedIds.has(id);
    const given = usable ? id : `call_${this.options.requestId.slice(-24)}${this.callIds.size}`;
    this.start('call', given, this.keep(name));
    this.callIds.add(given);
  }

  arguments(fragment: string): void {
    if (this.open?.type === 'call') this.append('call', fragment);
    else if (this.outputCall === 'open') this.append('text', fragment);
    else if (this.outputCall !== 'done' && fragment !== '') throw malformedAnswer('has arguments for no tool call');
  }

  endBlock(): void {
    if (this.outputCall === 'open') {
      this.outputCall = 'done';
      if (this.open === undefined) this.append('text', '{}');
    }
    const block = this.open;
    if (block === undefined) return;
    if (block.type === 'call' && block.text.trim() === '') this.append('call', '{}');
    if (block.type === 'reasoning') block.seal ??= this.toSeal({ kind: 'plain', data: '' }, undefined);
    this.open = undefined;
    this.listener?.closed(block);
  }

  /** Counts text that a decoder holds back against the size limit. */
  hold(text: string): string {
    this.keptSize += BLOCK_OVERHEAD / 8;
    return this.keep(text);
  }

  /** Closes what is open, and gives the finish that the client is told. */
  complete(): Finish {
    const reported = this.finish ?? 'stop';
    this.flushPreamble();
    this.endBlock();
    if (reported === 'tool_calls' && this.pieces === 0)
      throw unusableOutput('says that it calls a tool, and has no call');
    if (reported === 'length' || reported === 'content_filter') return reported;
    return this.callIds.size > 0 ? 'tool_calls' : 'stop';
  }

  /** For clients that are promised an object. Arguments that were cut short are explained by the finish. */
  checkArguments(finish: Finish): void {
    const calls = this.blocks.filter((block) => block.type === 'call');
    if (finish !== 'tool_calls') calls.pop();
    if (calls.some((call) => RawJson.ofObjectText(call.text) === undefined)) {
      throw unusableOutput('has a tool call whose arguments are not a JSON object');
    }
  }

  private append(type: Block['type'], text: string): void {
    if (text === '') return;
    const block = this.open?.type === type ? this.open : this.start(type);
    this.pieces++;
    this.length += text.length;
    if (type === 'text') this.chars += text.length;
    if (type !== 'text' || this.options.keepsText) block.text += this.keep(text);
    this.listener?.grew(block, text);
  }

  private start(type: Block['type'], id = '', name = ''): Block {
    if (this.open !== undefined) this.endBlock();
    const block = (this.open = { type, text: '', id, name, seal: undefined });
    this.keptSize += BLOCK_OVERHEAD;
    this.blocks.push(block);
    this.listener?.opened(block);
    return block;
  }

  private flushPreamble(): void {
    this.append('text', this.preamble);
    this.preamble = '';
  }

  private keep(text: string): string {
    if ((this.keptSize += text.length) <= this.options.maxSize) return text;
    throw malformedAnswer(`is larger than the limit of ${formatSize(this.options.maxSize)}`, 'response_too_large');
  }

  private toSeal(facts: Pick<Seal, 'kind' | 'data' | 'id' | 'next'>, text: string | undefined): Seal {
    return { issuer: this.options.issuer, ...facts, text, chars: this.chars, calls: this.callIds.size };
  }
}
