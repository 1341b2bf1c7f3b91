/** Token counts in buckets that do not overlap. Unknown usage is `undefined`, never zeros. */
export interface Usage {
  /** Input that was neither read from nor written to the provider's prompt cache. */
  readonly input: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
  /** Output other than reasoning. */
  readonly output: number;
  readonly reasoning: number;
  /** The provider reported nothing, so the counts come from sizes. */
  readonly estimated: boolean;
  /** These two only set the price of one attempt: how much of `cacheWrite` is kept for an hour, and OpenAI's tier. */
  readonly cacheWriteHour?: number;
  readonly serviceTier?: string;
  /** The parts of `input` and `output` that may have rates of their own. */
  readonly media?: MediaTokens;
  /** For work that some providers do not sell by the token. `guessed` says that not even this was measured. */
  readonly units?: { readonly name: Unit; readonly count: number; readonly guessed?: boolean };
}

export type Unit = 'images' | 'seconds' | 'characters';

export type MediaTokens = Readonly<Partial<Record<'imageInput' | 'audioInput' | 'imageOutput', number>>>;

export const NO_USAGE: Usage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, reasoning: 0, estimated: false };

const BYTES_PER_TOKEN = 4;

export function estimateTokens(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}

export function estimatedUsage(input: number, output: number): Usage {
  return { input, cacheRead: 0, cacheWrite: 0, output, reasoning: 0, estimated: true };
}

export function totalInput(usage: Usage): number {
  return usage.input + usage.cacheRead + usage.cacheWrite;
}

export function totalTokens(usage: Usage | undefined): number {
  return usage === undefined ? 0 : totalInput(usage) + usage.output + usage.reasoning;
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
    output: a.output + b.output,
    reasoning: a.reasoning + b.reasoning,
    estimated: a.estimated || b.estimated,
  };
}
