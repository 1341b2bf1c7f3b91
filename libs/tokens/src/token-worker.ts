import { parentPort } from 'node:worker_threads';
import type { MessageFromWorker } from '@sluice/core';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

/** The approximate token cost of one large image. */
const TOKENS_PER_MEDIA = 1000;
const TOKENS_PER_MESSAGE = 3;
/** The tokenizer's time grows with the square of a word's length, so it is given text in pieces. */
const PIECE_LENGTH = 1000;
/** Text beyond this length is estimated from the tokens per character of the text before it. */
const MAX_TOKENIZED = 1_000_000;

const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };
const NOT_PROMPT = new Set(['type', 'role', 'id', 'tool_use_id', 'signature', 'cache_control', 'thoughtSignature']);

/** Counts the tokens of one Messages or Gemini request with OpenAI's tokenizer. */
class Tally {
  private tokens = 0;
  private tokenized = 0;
  private skipped = 0;
  private flat = 0;

  constructor({ systemInstruction, contents, system = systemInstruction, messages, tools }: Record<string, unknown>) {
    const turns = (Array.isArray(messages) ? messages : contents) as unknown[];
    this.flat += TOKENS_PER_MESSAGE * turns.length;
    this.addValue([system, turns]);
    if (Array.isArray(tools) && tools.length > 0) this.addText(JSON.stringify(tools));
  }

  get total(): number {
    return this.flat + this.tokens + Math.ceil((this.skipped * this.tokens) / Math.max(this.tokenized, 1));
  }

  private addValue(value: unknown): void {
    if (typeof value === 'string') return this.addText(value);
    if (typeof value !== 'object' || value === null) return;
    const { type } = value as { type?: unknown };
    if (type === 'base64' || type === 'url' || type === 'file') return void (this.flat += TOKENS_PER_MEDIA);
    if (type === 'redacted_thinking') return;
    for (const [name, member] of Object.entries(value)) {
      if (name === 'input') this.addText(JSON.stringify(member));
      else if (name === 'inlineData' || name === 'fileData') this.flat += TOKENS_PER_MEDIA;
      else if (!NOT_PROMPT.has(name)) this.addValue(member);
    }
  }

  private addText(text: string): void {
    const length = Math.min(text.length, Math.max(MAX_TOKENIZED - this.tokenized, 0));
    for (let at = 0; at < length; at += PIECE_LENGTH) {
      this.tokens += countTokens(text.slice(at, Math.min(at + PIECE_LENGTH, length)), AS_PLAIN_TEXT);
    }
    this.tokenized += length;
    this.skipped += text.length - length;
  }
}

parentPort?.on('message', ({ bytes }: { bytes: Uint8Array }) => {
  const { total } = new Tally(JSON.parse(new TextDecoder().decode(bytes)) as Record<string, unknown>);
  parentPort?.postMessage({ result: total } satisfies MessageFromWorker);
});
