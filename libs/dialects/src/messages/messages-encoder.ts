import type { Usage } from '@sluice/core';
import type { Destination } from '../destination';
import { RawJson, quote, writeJson } from '../json/raw-json';
import type { Encoder, Outcome } from '../neutral/codecs';
import type { Block, Finish, Reply } from '../neutral/reply';
import { encodeReasoning, type SignedReasoning } from '../neutral/signed-reasoning';
import type { ToolNames } from '../neutral/tool-names';
import { searchBlocks, searchCitation } from '../search/search-blocks';
import type { Search } from '../search/search-output';

const STOP_REASONS: Readonly<Record<Finish, string>> = {
  stop: 'end_turn',
  tool_calls: 'tool_use',
  length: 'max_tokens',
  content_filter: 'refusal',
};

const DELTAS = {
  text: '"text_delta","text"',
  refusal: '"text_delta","text"',
  reasoning: '"thinking_delta","thinking"',
  call: '"input_json_delta","partial_json"',
  search: '"input_json_delta","partial_json"',
} as const;

const EMPTY_THINKING = { type: 'thinking', thinking: '', signature: '' };

/** Writes a reply as an Anthropic message or its events. */
export class MessagesEncoder implements Encoder {
  readonly keepsText = false;
  readonly needsObjectArguments = true;
  private index = -1;
  private searches = 0;
  /**
   * True once the thinking block has started. The block starts at its first text, since reasoning without text may be
   * omitted.
   */
  private thinkingStarted = false;

  constructor(
    private readonly requestId: string,
    private readonly destination: Pick<Destination, 'id' | 'model'>,
    private readonly toolNames: ToolNames,
    /** True if reasoning that has a signature but no text is sent to the client. */
    private readonly acceptsSignatures: boolean,
  ) {}

  writeBody(reply: Reply, outcome: Outcome): string {
    const shown = reply.blocks.filter(
      (block) => block.type !== 'reasoning' || block.text !== '' || this.shows(block.signed),
    );
    const content = writeJson(
      shown.flatMap((block) => (block.search ? this.searchBlocks(block.search) : this.content(block))),
    );
    return `${this.head(reply)},"content":${content},${stop(reply, outcome)},"usage":${writeUsage(outcome.usage)}}`;
  }

  start(reply: Reply): string {
    // The token counts are sent in the last delta, where the SDKs also accept them.
    const rest = '"content":[],"stop_reason":null,"stop_sequence":null,"usage":{"input_tokens":0,"output_tokens":0}';
    return event('message_start', `"message":${this.head(reply)},${rest}}`);
  }

  open(block: Block): string {
    this.thinkingStarted = false;
    if (block.search === undefined) return block.type === 'reasoning' ? '' : this.startBlock(this.content(block));
    const [use, result] = this.searchBlocks(block.search);
    return (
      this.startBlock({ ...use, input: {} }) +
      this.deltaEvent(DELTAS.search, JSON.stringify(use.input)) +
      event('content_block_stop', `"index":${this.index}`) +
      this.startBlock(result)
    );
  }

  delta(block: Block, text: string): string {
    const start = block.type === 'reasoning' ? this.startThinking() : '';
    return start + this.deltaEvent(DELTAS[block.type], text);
  }

  close(block: Block): string {
    const { type, signed } = block;
    if (type === 'reasoning' && !this.thinkingStarted && !this.shows(signed)) return '';
    const signature =
      signed === undefined
        ? ''
        : this.startThinking() + this.deltaEvent('"signature_delta","signature"', encodeReasoning(signed));
    const citations = this.citations(block)?.map((citation) =>
      this.deltaEvent('"citations_delta","citation"', citation),
    );
    return signature + (citations?.join('') ?? '') + event('content_block_stop', `"index":${this.index}`);
  }

  end(reply: Reply, outcome: Outcome): string {
    const delta = event('message_delta', `"delta":{${stop(reply, outcome)}},"usage":${writeUsage(outcome.usage)}`);
    return delta + MESSAGE_STOP;
  }

  /**
   * Returns true if reasoning without text is sent. A signature on Gemini's text is never sent: Gemini does not need it
   * back, and Claude Code treats the last block of a response as its text.
   */
  private shows(signed: SignedReasoning | undefined): boolean {
    return this.acceptsSignatures && signed?.kind !== 'text';
  }

  private head({ model = this.destination.model }: Reply): string {
    return `{"id":"msg_${this.requestId.replaceAll('-', '')}","type":"message","role":"assistant","model":${JSON.stringify(model)}`;
  }

  private searchBlocks(search: Search): ReturnType<typeof searchBlocks> {
    return searchBlocks(search, `${this.requestId.replaceAll('-', '')}${this.searches++}`, this.destination.id);
  }

  /** Returns one citation for each page, since Anthropic's citations apply to a whole block. */
  private citations({ citations }: Block): object[] | undefined {
    const pages = citations && new Map(citations.map((citation) => [citation.url, citation]));
    return pages && [...pages.values()].map((citation) => searchCitation(citation, this.destination.id));
  }

  private content(block: Block): object {
    const { type, id, name, text, signed } = block;
    if (type === 'reasoning')
      return { type: 'thinking', thinking: text, signature: encodeReasoning(signed as SignedReasoning) };
    if (type !== 'call') return { type: 'text', text, citations: this.citations(block) };
    return { type: 'tool_use', id, name: this.toolNames.original(name).name, input: RawJson.ofObjectText(text) ?? {} };
  }

  private startThinking(): string {
    if (this.thinkingStarted) return '';
    this.thinkingStarted = true;
    return this.startBlock(EMPTY_THINKING);
  }

  private startBlock(content: object): string {
    return event('content_block_start', `"index":${++this.index},"content_block":${writeJson(content)}`);
  }

  private deltaEvent(kind: string, value: string | object): string {
    return event(
      'content_block_delta',
      `"index":${this.index},"delta":{"type":${kind}:${typeof value === 'string' ? quote(value) : JSON.stringify(value)}}`,
    );
  }
}

export const MESSAGE_STOP = 'event: message_stop\ndata: {"type":"message_stop"}\n\n';

function event(type: string, members: string): string {
  return `event: ${type}\ndata: {"type":"${type}",${members}}\n\n`;
}

function stop({ stopSequence, blocks }: Reply, { finish }: Outcome): string {
  const sequence = finish === 'stop' ? stopSequence : undefined;
  const refused = finish === 'stop' && blocks.some(({ type }) => type === 'refusal');
  const reason = refused ? 'refusal' : sequence === undefined ? STOP_REASONS[finish] : 'stop_sequence';
  return `"stop_reason":"${reason}","stop_sequence":${JSON.stringify(sequence ?? null)}`;
}

function writeUsage({ input, cacheRead, cacheWrite, output, reasoning, tools }: Usage): string {
  const searches = tools?.web_search
    ? `,"server_tool_use":{"web_search_requests":${tools.web_search},"web_fetch_requests":0}`
    : '';
  const details = reasoning > 0 ? `,"output_tokens_details":{"thinking_tokens":${reasoning}}` : '';
  return `{"input_tokens":${input},"cache_creation_input_tokens":${cacheWrite},"cache_read_input_tokens":${cacheRead},"output_tokens":${output + reasoning}${details}${searches}}`;
}
