export interface Tokens {
  text_tokens: number;
  audio_tokens: number;
  image_tokens: number;
}

export interface RealtimeUsage {
  readonly input_tokens: number;
  readonly output_tokens: number;
  readonly total_tokens: number;
  readonly input_token_details: object;
  readonly output_token_details: object;
}

/** Counts a conversation's tokens. Whatever an earlier response has read or written counts as cached. */
export class RealtimeContext {
  readonly tokens: Tokens = { text_tokens: 0, audio_tokens: 0, image_tokens: 0 };
  private cached: Tokens = { ...this.tokens };

  /** Returns the usage of a response that read `input`, and adds its output to the conversation. */
  respond(input: Tokens, text: number, audio: number): RealtimeUsage {
    const { cached, tokens } = this;
    tokens.text_tokens += text;
    tokens.audio_tokens += audio;
    this.cached = { ...input, text_tokens: input.text_tokens + text, audio_tokens: input.audio_tokens + audio };
    return {
      input_tokens: sum(input),
      output_tokens: text + audio,
      total_tokens: sum(input) + text + audio,
      input_token_details: { ...input, cached_tokens: sum(cached), cached_tokens_details: cached },
      output_token_details: { text_tokens: text, audio_tokens: audio },
    };
  }
}

function sum({ text_tokens, audio_tokens, image_tokens }: Tokens): number {
  return text_tokens + audio_tokens + image_tokens;
}
