/** Token counts in buckets that do not overlap. Unknown usage is `undefined`, never zeros. */
export interface Usage {
  /** Input that was neither read from nor written to the provider's prompt cache. */
  readonly input: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
  /** Output other than reasoning. */
  readonly output: number;
  readonly reasoning: number;
  /** True if the provider reported no usage, so that the counts are estimated from sizes. */
  readonly estimated: boolean;
  /** The part of `cacheWrite` that is kept for an hour. */
  readonly cacheWriteHour?: number;
  /** The parts of `cacheWrite` with any other long lifetime, by that lifetime, such as `12h`. */
  readonly cacheWriteTtl?: Counts;
  /** The tier that the provider used, unless it was the standard one. Several are joined, as in `fast+us`. */
  readonly serviceTier?: string;
  /** The parts of `input`, `cacheRead` and `output` that may have rates of their own. */
  readonly media?: MediaTokens;
  /** The quantity of work that some providers do not sell by the token. `guessed` is true if it was not measured. */
  readonly units?: { readonly name: Unit; readonly count: number; readonly guessed?: boolean };
  /** How many requests the provider counts this one as. A reranker counts a long list of documents as several. */
  readonly requests?: number;
  /** Billable uses of the provider's hosted tools, by tool. */
  readonly tools?: Counts;
  /** The tokens of the model behind a hosted tool, by tool. The counts above do not include these tokens. */
  readonly toolCalls?: Readonly<Record<string, SubCall>>;
  /** Parts of the counts above that the provider bills as calls of their own, such as an advisor's. */
  readonly subCalls?: readonly SubCall[];
  /** The cost that the response states, in dollars. */
  readonly statedUsd?: number;
  /** True for tokens that the provider reports but does not bill, as with some refusals. */
  readonly waived?: boolean;
}

/** A call that the provider made in the course of a request. */
export interface SubCall {
  /** The model that was called. Absent if that is the request's own model. */
  readonly model?: string;
  readonly usage: Usage;
}

export type Counts = Readonly<Record<string, number>>;

export type Unit = 'images' | 'seconds' | 'characters';

export type Medium =
  | 'imageInput'
  | 'audioInput'
  | 'videoInput'
  | 'audioCacheRead'
  | 'imageCacheRead'
  | 'imageOutput'
  | 'audioOutput'
  | 'videoOutput';

export type MediaTokens = Readonly<Partial<Record<Medium, number>>>;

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

/** Adds up what the ledger counts. The result cannot be priced, since the details of each call's rates are left out. */
export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
    output: a.output + b.output,
    reasoning: a.reasoning + b.reasoning,
    estimated: a.estimated || b.estimated,
    units: a.units && b.units ? { ...a.units, count: a.units.count + b.units.count } : (a.units ?? b.units),
    tools: a.tools && b.tools ? addCounts(a.tools, b.tools) : (a.tools ?? b.tools),
  };
}

function addCounts(a: Counts, b: Counts): Counts {
  const sums = new Map(Object.entries(a));
  for (const [name, count] of Object.entries(b)) sums.set(name, (sums.get(name) ?? 0) + count);
  return Object.fromEntries(sums);
}

/** What a price can depend on, apart from the token counts. The ledger stores this, so no field may change its meaning. */
export type UsageDetail = Omit<Usage, 'input' | 'cacheRead' | 'cacheWrite' | 'output' | 'reasoning' | 'estimated'>;

/** Returns `undefined` if the token counts are all that there is to price. */
export function usageDetailOf(usage: Usage): UsageDetail | undefined {
  const { cacheWriteHour, cacheWriteTtl, serviceTier, media, units, requests, tools, toolCalls } = usage;
  const { subCalls, statedUsd, waived } = usage;
  const any = cacheWriteTtl ?? serviceTier ?? media ?? units ?? requests ?? tools ?? subCalls ?? statedUsd ?? waived;
  if (any === undefined && !cacheWriteHour) return undefined;
  return {
    cacheWriteHour,
    cacheWriteTtl,
    serviceTier,
    media,
    units,
    requests,
    tools,
    toolCalls,
    subCalls,
    statedUsd,
    waived,
  };
}
