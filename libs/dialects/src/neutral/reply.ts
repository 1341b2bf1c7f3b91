import { formatSize, malformedResponse, type Counts, type Usage } from '@sluice/core';
import { unusableOutput } from '../errors/response-errors';
import { RawJson } from '../json/raw-json';
import type { Citation, Search } from '../search/search-output';
import { StopMatcher, compileStops } from '../stop/stop-matcher';
import { PORTABLE_ID } from './call-ids';
import { extractJson } from './extract-json';
import type { SignedReasoning } from './signed-reasoning';

export type Finish = 'stop' | 'tool_calls' | 'length' | 'content_filter';

/** A unit of output. Blocks never overlap: each is closed before the next opens. */
export interface Block {
  readonly type: 'text' | 'refusal' | 'reasoning' | 'call' | 'search';
  /**
   * The block's text, or a tool call's arguments. Plain text is not kept in a stream whose encoder does not need it.
   */
  text: string;
  /** The id and the name are set only for a tool call. */
  readonly id: string;
  readonly name: string;
  /** Set on every reasoning block by the time that the block is closed. */
  signed: SignedReasoning | undefined;
  /** The length of the response's text before this block. */
  readonly offset: number;
  /** Set only for a web search, which is complete when its block opens. */
  readonly search: Search | undefined;
  citations: Citation[] | undefined;
}

export interface BlockListener {
  /** Called when output has begun, even if there is nothing to show yet. */
  start(): void;
  opened(block: Block): void;
  appended(block: Block, text: string): void;
  closed(block: Block): void;
}

export interface ReplyOptions {
  readonly issuer: string;
  /** The basis of the ids that are generated for tool calls without a usable one. */
  readonly requestId: string;
  /** The tool call ids that earlier responses have used. */
  readonly usedIds: ReadonlySet<string>;
  /** The tool that replaces an output schema. The tool's arguments become the response's text. */
  readonly outputTool: string | undefined;
  /** The stop sequences to apply to the text. Output after a match is counted and discarded. */
  readonly stop?: readonly string[];
  /** True if the client offered web search, and so expects searches and citations. */
  readonly showsSearch?: boolean;
  readonly keepsText: boolean;
  readonly maxSize: number;
}

/** The size counted against the limit for each block, so that empty blocks cannot accumulate without bound. */
const BLOCK_OVERHEAD = 256;

/** A response in the canonical form that all dialects share. A decoder builds it from one body, or event by event. */
export class Reply {
  readonly blocks: Block[] = [];
  model: string | undefined = undefined;
  finish: Finish | undefined = undefined;
  /** The stop sequence that matched, or `null` if the provider stopped at a sequence without saying which. */
  stopSequence: string | null | undefined = undefined;
  usage: Usage | undefined = undefined;
  /** The service tier and the hosted tool calls seen so far, in case no usage arrives. */
  readonly extras: { serviceTier?: string; tools?: Counts } = {};
  /** True if the usage was reported before any output. Such usage is not billed if no output follows. */
  usageIsForecast = false;
  /** The number of pieces of output so far, and their total length. Both serve to estimate usage. */
  pieces = 0;
  length = 0;
  /** The length of the text that the provider has sent, by which a citation's offsets count. */
  textLength = 0;
  private open: Block | undefined = undefined;
  private readonly callIds = new Set<string>();
  private chars = 0;
  private keptSize = 0;
  /** Text that is held back because it would corrupt the JSON if the model then calls the output tool. */
  private preamble = '';
  private readonly stops: StopMatcher | undefined;
  private outputCall: 'awaited' | 'open' | 'done' | undefined;

  constructor(
    private readonly options: ReplyOptions,
    private readonly listener?: BlockListener,
  ) {
    this.outputCall = options.outputTool === undefined ? undefined : 'awaited';
    this.stops = options.stop?.length ? new StopMatcher(compileStops(options.stop)) : undefined;
  }

  get showsSearch(): boolean {
    return this.options.showsSearch === true;
  }

  private get isStopped(): boolean {
    return this.stops?.matched !== undefined;
  }

  /** Marks the start of reasoning. Reasoning may be hidden and take minutes, so it counts as output from its start. */
  beginReasoning(): void {
    this.pieces++;
    this.listener?.start();
  }

  text(text: string): void {
    this.textLength += text.length;
    if (this.outputCall === undefined) this.appendVisible(text);
    else if (this.outputCall === 'awaited') this.preamble += this.keep(text);
  }

  search(search: Search): void {
    this.pieces++;
    if (this.isStopped) return;
    this.keep(JSON.stringify(search));
    this.start('search', '', '', search);
    this.endBlock();
  }

  /** Adds a citation to text that has already arrived. Text that a stop sequence or an output tool replaced has none. */
  cite(citation: Citation): void {
    const end = Math.min(citation.end, this.isStopped ? this.chars : this.textLength);
    if (this.outputCall !== undefined || citation.start > end || (this.isStopped && citation.start === end)) return;
    const block = this.blocks.findLast(({ type, offset }) => type === 'text' && offset <= citation.start);
    this.hold(citation.url + citation.title);
    if (block !== undefined) (block.citations ??= []).push({ ...citation, end });
  }

  refusal(text: string): void {
    this.append('refusal', text);
  }

  reasoning(text: string): void {
    this.append('reasoning', text);
  }

  /**
   * Signs and closes the open reasoning block, or adds one with no text. `coversText` is true if the provider signed
   * the text.
   */
  addSignature(facts: Pick<SignedReasoning, 'kind' | 'data' | 'id' | 'next'>, coversText = false): void {
    if (this.isStopped) return;
    this.releaseHeldText();
    const block = this.open?.type === 'reasoning' ? this.open : this.start('reasoning');
    this.keep(facts.data);
    this.pieces++;
    block.signed = this.toSignedReasoning(facts, coversText ? block.text : undefined);
    this.endBlock();
  }

  call(id: string | undefined, name: string): void {
    if (name === '') throw unusableOutput('has a tool call with no name');
    this.pieces++;
    if (name !== this.options.outputTool) this.flushPreamble();
    if (this.isStopped) return;
    this.releaseHeldText();
    if (name === this.options.outputTool) {
      this.endBlock();
      this.preamble = '';
      // A second call is ignored, because it would append more JSON to the first call's.
      if (this.outputCall !== 'done') this.outputCall = 'open';
      return;
    }
    const usable = id !== undefined && PORTABLE_ID.test(id) && !this.callIds.has(id) && !this.options.usedIds.has(id);
    const given = usable ? id : `call_${this.options.requestId.slice(-24)}${this.callIds.size}`;
    this.start('call', given, this.keep(name));
    this.callIds.add(given);
  }

  arguments(fragment: string): void {
    if (this.isStopped || this.open?.type === 'call') this.append('call', fragment);
    else if (this.outputCall === 'open') this.append('text', fragment);
    else if (this.outputCall !== 'done' && fragment !== '') throw malformedResponse('has arguments for no tool call');
  }

  endBlock(): void {
    this.releaseHeldText();
    if (this.outputCall === 'open') {
      this.outputCall = 'done';
      if (this.open === undefined) this.append('text', '{}');
    }
    const block = this.open;
    if (block === undefined) return;
    if (block.type === 'call' && block.text.trim() === '') this.append('call', '{}');
    if (block.type === 'reasoning') block.signed ??= this.toSignedReasoning({ kind: 'plain', data: '' }, undefined);
    this.open = undefined;
    this.listener?.closed(block);
  }

  /** Counts text that a decoder buffers against the size limit. */
  hold(text: string): string {
    this.keptSize += BLOCK_OVERHEAD / 8;
    return this.keep(text);
  }

  /** Closes the open block, and returns the finish reason to report to the client. */
  complete(): Finish {
    const reported = this.finish ?? 'stop';
    if (reported === 'stop' && this.outputCall === 'awaited' && this.callIds.size === 0) this.keepOnlyJson();
    this.flushPreamble();
    this.endBlock();
    if (this.isStopped) {
      this.stopSequence = this.stops?.matched;
      return this.callIds.size > 0 ? 'tool_calls' : 'stop';
    }
    if (reported === 'tool_calls' && this.pieces === 0)
      throw unusableOutput('says that it calls a tool, and has no call');
    if (reported === 'length' || reported === 'content_filter') return reported;
    return this.callIds.size > 0 ? 'tool_calls' : 'stop';
  }

  /**
   * Throws if a call's arguments are not a JSON object, for dialects that promise one. The last call is exempt if the
   * finish reason shows that it was cut short.
   */
  checkArguments(finish: Finish): void {
    const calls = this.blocks.filter((block) => block.type === 'call');
    if (finish !== 'tool_calls') calls.pop();
    if (calls.some((call) => RawJson.ofObjectText(call.text) === undefined)) {
      throw unusableOutput('has a tool call whose arguments are not a JSON object');
    }
  }

  private append(type: Block['type'], text: string): void {
    if (text === '') return;
    this.pieces++;
    this.length += text.length;
    if (this.isStopped) return;
    this.releaseHeldText();
    this.write(type, text);
  }

  /** Appends text that a stop sequence can end. */
  private appendVisible(text: string): void {
    if (this.stops === undefined || text === '') return this.append('text', text);
    this.pieces++;
    this.length += text.length;
    if (this.isStopped) return;
    // The block opens first, because closing the previous block would release the text that is about to be held back.
    if (this.open?.type !== 'text') this.start('text');
    this.write('text', this.stops.push(text));
  }

  private releaseHeldText(): void {
    if (this.stops !== undefined) this.write('text', this.stops.flush());
  }

  private write(type: Block['type'], text: string): void {
    if (text === '') return;
    const block = this.open?.type === type ? this.open : this.start(type);
    if (type === 'text') this.chars += text.length;
    if (type !== 'text' || this.options.keepsText) block.text += this.keep(text);
    this.listener?.appended(block, text);
  }

  private start(type: Block['type'], id = '', name = '', search?: Search): Block {
    if (this.open !== undefined) this.endBlock();
    const block: Block = {
      type,
      text: '',
      id,
      name,
      signed: undefined,
      offset: this.chars,
      search,
      citations: undefined,
    };
    this.open = block;
    this.keptSize += BLOCK_OVERHEAD;
    this.blocks.push(block);
    this.listener?.opened(block);
    return block;
  }

  /** Handles a model that wrote text instead of calling the output tool. Text with no JSON in it is a failure. */
  private keepOnlyJson(): void {
    const json = extractJson(this.preamble);
    if (json !== undefined) this.preamble = json;
    else if (!this.blocks.some(({ type }) => type === 'refusal'))
      throw unusableOutput('is not the JSON that the request asked for');
  }

  private flushPreamble(): void {
    this.appendVisible(this.preamble);
    this.preamble = '';
  }

  private keep(text: string): string {
    if ((this.keptSize += text.length) <= this.options.maxSize) return text;
    throw malformedResponse(`is larger than the limit of ${formatSize(this.options.maxSize)}`, 'response_too_large');
  }

  private toSignedReasoning(
    facts: Pick<SignedReasoning, 'kind' | 'data' | 'id' | 'next'>,
    text: string | undefined,
  ): SignedReasoning {
    return { issuer: this.options.issuer, ...facts, text, chars: this.chars, calls: this.callIds.size };
  }
}
