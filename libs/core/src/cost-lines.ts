import { atTier, entryOf, type Price, type Rates } from './price';
import { totalInput, type Medium, type Unit, type Usage } from './usage';

/** One kind of thing that a request used. No two lines count the same token. */
export interface CostLine {
  readonly item: string;
  readonly quantity?: number;
  /** The rate and the cost are in trillionths of a dollar. */
  readonly rate?: number;
  readonly cost: number;
  /** The model that used it, unless that is the target's own. */
  readonly model?: string;
  /** True if it has no rate of its own. Its `rate`, if any, is then an ordinary one that stands in. */
  readonly unpriced?: boolean;
}

/** A line as the journal, the ledger and the admin API have it. */
export interface CostEntry {
  item: string;
  quantity: number | null;
  usd_per_million: number | null;
  cost_usd: number;
  model?: string;
  unpriced?: boolean;
}

/** Finds the price of another model that the provider called. */
export type PriceOfModel = (model: string) => Price | undefined;

type Bucket = 'input' | 'cacheRead' | 'output';

const MEDIA: readonly (readonly [medium: Medium, item: string, bucket: Bucket])[] = [
  ['imageInput', 'image_input', 'input'],
  ['audioInput', 'audio_input', 'input'],
  ['videoInput', 'video_input', 'input'],
  ['audioCacheRead', 'audio_cache_read', 'cacheRead'],
  ['imageOutput', 'image_output', 'output'],
  ['audioOutput', 'audio_output', 'output'],
  ['videoOutput', 'video_output', 'output'],
];

/**
 * The media that cost what text does unless they have a rate. Chat models bill pictures and video as ordinary input.
 * On a route for images, transcription or speech, the ordinary rate is that of the route's own medium.
 */
const ORDINARY_MEDIA: Readonly<Record<Unit | 'text', readonly Medium[]>> = {
  text: ['imageInput', 'videoInput'],
  images: ['imageOutput'],
  seconds: ['audioInput'],
  characters: ['audioOutput'],
};

/** Splits what one call used into lines with their rates. */
export function itemise(usage: Usage, given: Price, priceOfModel?: PriceOfModel): CostLine[] {
  if (usage.statedUsd !== undefined && given.trustsStatedCost) return [statedLine(usage.statedUsd)];
  const lines: CostLine[] = [];
  const price = tierPrice(lines, given, usage.serviceTier);
  addCall(lines, withoutSubCalls(usage), price);
  if (usage.subCalls !== undefined) addSubCalls(lines, usage, price, priceOfModel);
  if (usage.tools !== undefined) addTools(lines, usage, price, priceOfModel);
  return lines;
}

export function statedLine(usd: number): CostLine {
  return { item: 'provider_charge', cost: Math.round(usd * 1e12) };
}

export function toCostEntry({ item, quantity, rate, cost, model, unpriced }: CostLine): CostEntry {
  const usd_per_million = rate === undefined ? null : rate / 1e6;
  return { item, quantity: quantity ?? null, usd_per_million, cost_usd: cost / 1e12, model, unpriced };
}

function tierPrice(lines: CostLine[], given: Price, tier: string | undefined): Price {
  if (tier === undefined) return given;
  const { price, unknownTiers } = atTier(given, tier);
  if (!isFree(price)) for (const name of unknownTiers) lines.push(unpricedLine(`tier:${name}`));
  return price;
}

function addCall(lines: CostLine[], usage: Usage, price: Price): void {
  if (usage.waived) return void lines.push({ item: 'unbilled_refusal', quantity: totalInput(usage), rate: 0, cost: 0 });
  const { units } = usage;
  const perUnit = units && price.units?.[units.name];
  if (units !== undefined && perUnit !== undefined)
    add(lines, units.name, units.count && Math.max(units.count, price.minimumUnits ?? 0), perUnit);
  else if (!price.tokenless) addTokens(lines, usage, ratesFor(usage, price));
  else if (price.units !== undefined) lines.push(unpricedLine(units?.name ?? 'tokens'));
  const { request } = ratesFor(usage, price);
  if (request > 0) add(lines, 'request', usage.requests ?? 1, request);
}

function ratesFor(usage: Usage, price: Price): Rates {
  if (price.longContext.length === 0) return price;
  return price.longContext.findLast(({ above }) => totalInput(usage) > above) ?? price;
}

function addTokens(lines: CostLine[], usage: Usage, rates: Rates): void {
  const text = { input: usage.input, cacheRead: usage.cacheRead, output: usage.output };
  const mediaLines = usage.media && takeMedia(text, usage, rates);
  add(lines, 'input', text.input, rates.input);
  add(lines, 'cache_read', text.cacheRead, rates.cacheRead);
  if (usage.cacheWrite > 0) addCacheWrites(lines, usage, rates);
  const output = rates.unknown?.includes('output') ? undefined : rates.output;
  add(lines, 'output', text.output, output, rates.output);
  add(lines, 'reasoning', usage.reasoning, rates.reasoning ?? output, rates.output);
  if (mediaLines !== undefined) lines.push(...mediaLines);
  if (rates.unknown?.includes('long_context')) lines.push(unpricedLine('long_context'));
}

/** Gives the lines for media that are not billed as text, and takes their tokens out of `text`. */
function takeMedia(text: Record<Bucket, number>, { media, units }: Usage, rates: Rates): CostLine[] {
  const lines: CostLine[] = [];
  for (const [medium, item, bucket] of MEDIA) {
    const rate = rates.media?.[medium];
    if (rate === undefined && ORDINARY_MEDIA[units?.name ?? 'text'].includes(medium)) continue;
    const tokens = Math.min(media?.[medium] ?? 0, text[bucket]);
    text[bucket] -= tokens;
    add(lines, item, tokens, rate, rates[bucket]);
  }
  return lines;
}

function addCacheWrites(lines: CostLine[], usage: Usage, rates: Rates): void {
  const { cacheWriteHour = 0, cacheWriteTtl = {} } = usage;
  const others = Object.entries(cacheWriteTtl);
  const shortLived = others.reduce((left, [, tokens]) => left - tokens, usage.cacheWrite - cacheWriteHour);
  const addKnown = (item: 'cache_write' | 'cache_write_hour', tokens: number, rate: number): void =>
    add(lines, item, tokens, rates.unknown?.includes(item) ? undefined : rate, rate);
  addKnown('cache_write', shortLived, rates.cacheWrite);
  addKnown('cache_write_hour', cacheWriteHour, rates.cacheWriteHour);
  for (const [ttl, tokens] of others)
    add(lines, `cache_write_${ttl}`, tokens, entryOf(rates.cacheWriteTtl, ttl), rates.cacheWrite);
}

function withoutSubCalls(usage: Usage): Usage {
  if (usage.subCalls === undefined) return usage;
  return usage.subCalls.reduce(
    (rest, { usage: part }) => ({
      ...rest,
      input: rest.input - part.input,
      cacheRead: rest.cacheRead - part.cacheRead,
      cacheWrite: rest.cacheWrite - part.cacheWrite,
      output: rest.output - part.output,
      reasoning: rest.reasoning - part.reasoning,
    }),
    usage,
  );
}

function addSubCalls(lines: CostLine[], { subCalls = [], serviceTier }: Usage, own: Price, find?: PriceOfModel): void {
  for (const { model, usage } of subCalls) {
    const found = model === undefined ? undefined : (entryOf(own.models, model) ?? find?.(model));
    if (model !== undefined && found === undefined && !isFree(own) && !usage.waived)
      lines.push(unpricedLine(`model:${model}`));
    lines.push(...linesOfModel(model, usage, found === undefined ? own : tierPrice(lines, found, serviceTier)));
  }
}

function addTools(lines: CostLine[], { tools = {}, toolCalls }: Usage, price: Price, find?: PriceOfModel): void {
  // A free model that names no tool is taken for a local one, whose tools are free too.
  const fallback = isFree(price) && price.tools === undefined ? 0 : undefined;
  for (const [tool, count] of Object.entries(tools)) {
    const rate = entryOf(price.tools, tool) ?? fallback;
    const call = rate === undefined ? entryOf(toolCalls, tool) : undefined;
    const found = call?.model === undefined ? undefined : (entryOf(price.models, call.model) ?? find?.(call.model));
    if (call === undefined || found === undefined) add(lines, tool, count, rate);
    else lines.push(...linesOfModel(call.model, call.usage, found));
  }
}

/** The fee for a request is left out, since the client made only one. */
function linesOfModel(model: string | undefined, usage: Usage, price: Price): CostLine[] {
  const lines: CostLine[] = [];
  addCall(lines, { ...usage, requests: 0 }, price);
  return lines.map((line) => ({ ...line, model }));
}

/**
 * Tokens with no `rate` are counted at `standIn` and marked, so that they still count against budgets.
 * A stand-in of zero is exact: where ordinary tokens are free, so is every other kind.
 */
function add(lines: CostLine[], item: string, quantity: number, rate: number | undefined, standIn?: number): void {
  if (quantity <= 0) return;
  const used = rate ?? standIn;
  const unpriced = (rate === undefined && standIn !== 0) || undefined;
  lines.push({ item, quantity, rate: used, cost: quantity * (used ?? 0), unpriced });
}

export function unpricedLine(item: string): CostLine {
  return { item, cost: 0, unpriced: true };
}

function isFree({ input, output, request, units }: Price): boolean {
  return input === 0 && !output && request === 0 && !Object.values(units ?? {}).some(Boolean);
}
