import type { Usage } from '@sluice/core';
import { RawJson, writeJson } from '../json/raw-json';
import type { Encoder, Outcome } from '../neutral/codecs';
import type { Block, Finish, Reply } from '../neutral/reply';
import { encodeBundle } from '../neutral/signature-bundle';
import type { ToolNames } from '../neutral/tool-names';

const FINISH_REASONS: Readonly<Record<Finish, string>> = {
  stop: 'STOP',
  tool_calls: 'STOP',
  length: 'MAX_TOKENS',
  content_filter: 'SAFETY',
};

/** Writes a reply as a Gemini response or its chunks. Gemini sends each call whole, so calls go in the last chunk. */
export class GeminiEncoder implements Encoder {
  readonly keepsText = false;
  readonly needsObjectArguments = true;

  constructor(
    private readonly requestId: string,
    private model: string,
    private readonly toolNames: ToolNames,
    private readonly showsThoughts: boolean,
  ) {}

  writeBody(reply: Reply, outcome: Outcome): string {
    this.start(reply);
    const texts = reply.blocks.flatMap((block) => this.textPart(block, block.text) ?? []);
    return this.response(this.withCalls(texts, reply), ending(reply, outcome), outcome.usage);
  }

  start({ model = this.model }: Reply): string {
    this.model = model;
    return '';
  }

  open(): string {
    return '';
  }

  delta(block: Block, text: string): string {
    const part = this.textPart(block, text);
    return part === undefined ? '' : `data: ${this.response([part])}\n\n`;
  }

  close(): string {
    return '';
  }

  end(reply: Reply, outcome: Outcome): string {
    return `data: ${this.response(this.withCalls([], reply), ending(reply, outcome), outcome.usage)}\n\n`;
  }

  private textPart({ type }: Block, text: string): object | undefined {
    if (text === '' || type === 'call' || type === 'search') return undefined;
    return type !== 'reasoning' ? { text } : this.showsThoughts ? { text, thought: true } : undefined;
  }

  /**
   * Adds the calls and the signature. As in Gemini's own responses, the signature is on the first call or else on the
   * last part, since clients leave thoughts out of their history.
   */
  private withCalls(texts: readonly object[], { blocks }: Reply): object[] {
    const calls = blocks.flatMap(({ type, id, name, text }) => {
      // Only a call that the token cap cut short can lack valid arguments here.
      const args = type === 'call' ? RawJson.ofObjectText(text) : undefined;
      return args === undefined ? [] : { functionCall: { id, name: this.toolNames.original(name).name, args } };
    });
    const parts: object[] = texts.length + calls.length === 0 ? [{ text: '' }] : [...texts, ...calls];
    const thoughtSignature = encodeBundle(
      blocks.flatMap(({ signed }) => (signed && signed.kind !== 'plain' ? signed : [])),
    );
    const at = calls.length > 0 ? texts.length : parts.length - 1;
    return parts.with(at, { ...parts[at], thoughtSignature });
  }

  private response(parts: readonly object[], ended?: object, usage?: Usage): string {
    return writeJson({
      candidates: [{ content: { role: 'model', parts }, ...ended, index: 0 }],
      usageMetadata: usage && writeUsage(usage),
      modelVersion: this.model,
      responseId: this.requestId,
    });
  }
}

function ending({ blocks }: Reply, { finish }: Outcome): object {
  const refused = finish === 'stop' && blocks.some(({ type }) => type === 'refusal');
  return { finishReason: refused ? 'SAFETY' : FINISH_REASONS[finish], groundingMetadata: writeGrounding(blocks) };
}

/** Lists the searches and the pages that they found or the text cites. */
function writeGrounding(blocks: readonly Block[]): object | undefined {
  const searches = blocks.flatMap(({ search }) => search ?? []);
  const sources = [
    ...searches.flatMap((search) => search.sources),
    ...blocks.flatMap((block) => block.citations ?? []),
  ];
  if (searches.length + sources.length === 0) return undefined;
  const pages = new Map(sources.map(({ url, title }) => [url, { web: { uri: url, title } }]));
  return { webSearchQueries: searches.flatMap(({ queries }) => queries), groundingChunks: [...pages.values()] };
}

function writeUsage({ input, cacheRead, cacheWrite, output, reasoning }: Usage): object {
  const prompt = input + cacheRead + cacheWrite;
  return {
    promptTokenCount: prompt,
    cachedContentTokenCount: cacheRead || undefined,
    candidatesTokenCount: output,
    thoughtsTokenCount: reasoning || undefined,
    totalTokenCount: prompt + output + reasoning,
  };
}
