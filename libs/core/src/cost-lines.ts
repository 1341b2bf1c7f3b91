import { atTier, entryOf, type Price, type Rates } from './price';
import { totalInput, type Medium, type Unit, type Usage } from './usage';

/** An itemised part of a request's cost. No two lines count the same token. */
export interface CostLine {
  readonly item: string;
  readonly quantity?: number;
  /** The rate and the cost are in trillionths of a dollar. */
  readonly rate?: number;
  readonly cost: number;
  /** The model that used the item, unless that is the target's own model. */
  readonly model?: string;
  /** True if the item has no rate of its own. Its `rate`, if any, is then an ordinary rate that stands in. */
  readonly unpriced?: boolean;
}

/** A cost line as the journal, the ledger and the admin API show it. */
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
  ['imageCacheRead', 'image_cache_read', 'cacheRead'],
  ['imageOutput', 'image_output', 'output'],
  ['audioOutput', 'audio_output', 'output'],
  ['videoOutput', 'video_output', 'output'],
];

/**
 * The media that cost what text does unless they have a rate. Chat models bill pictures and video as ordinary input.
 * On a route for images, transcription or speech, the ordinary rate is that of the route's own medium.
 */
const ORDINARY_MEDIA: Readonly<Record<Unit | 'text', readonly Medium[]>> = {
  text: ['imageInput', 'imageCacheRead', 'videoInput'],
  images: ['imageOutput'],
  seconds: ['audioInput'],
  characters: ['audioOutput'],
};

const ORDINARY_ITEMS: ReadonlySet<string> = new Set(['input', 'cache_read', 'cache_write', 'output', 'reasoning']);

/** Adds up the cost of a call. Most callers need only the sum, so lines are created only if a list is given. */
class CostTally {
  /** The total, in trillionths of a dollar. */
  sum = 0;
  hasUnpriced = false;
  /** True while there are only plain tokens of the target's own model, all of which have rates. */
  isOrdinary = true;

  constructor(private readonly lines?: CostLine[]) {}

  /**
   * A quantity with no `rate` is counted at `standIn` and marked as unpriced, so that it still counts against budgets.
   * A stand-in of zero is exact: where ordinary tokens are free, so is every other kind.
   */
  add(item: string, quantity: number, rate: number | undefined, standIn?: number): void {
    if (quantity <= 0) return;
    const used = rate ?? standIn;
    const cost = quantity * (used ?? 0);
    const unpriced = (rate === undefined && standIn !== 0) || undefined;
    this.count(item, cost, unpriced);
    this.lines?.push({ item, quantity, rate: used, cost, unpriced });
  }

  push(...lines: CostLine[]): void {
    for (const line of lines) {
      this.count(line.item, line.cost, line.unpriced);
      if (line.model !== undefined) this.isOrdinary = false;
      this.lines?.push(line);
    }
  }

  private count(item: string, cost: number, unpriced: boolean | undefined): void {
    this.sum += cost;
    if (unpriced) this.hasUnpriced = true;
    if (unpriced || !ORDINARY_ITEMS.has(item)) this.isOrdinary = false;
  }
}

/** Splits what one call used into lines with their rates. */
export function itemise(usage: Usage, price: Price, priceOfModel?: PriceOfModel): CostLine[] {
  const lines: CostLine[] = [];
  tallyCost(usage, price, priceOfModel, lines);
  return lines;
}

/** Prices what one call used, and appends the lines to `lines` if that is given. */
export function tallyCost(usage: Usage, given: Price, priceOfModel?: PriceOfModel, lines?: CostLine[]): CostTally {
  const tally = new CostTally(lines);
  if (usage.statedUsd !== undefined && given.trustsStatedCost) {
    tally.push(statedLine(usage.statedUsd));
    return tally;
  }
  const price = tierPrice(tally, given, usage.serviceTier);
  addCall(tally, withoutSubCalls(usage), price);
  if (usage.subCalls !== undefined) addSubCalls(tally, usage, price, priceOfModel);
  if (usage.tools !== undefined) addTools(tally, usage, price, priceOfModel);
  return tally;
}

export function statedLine(usd: number): CostLine {
  return { item: 'provider_charge', cost: Math.round(usd * 1e12) };
}

export function toCostEntry({ item, quantity, rate, cost, model, unpriced }: CostLine): CostEntry {
  const usd_per_million = rate === undefined ? null : rate / 1e6;
  return { item, quantity: quantity ?? null, usd_per_million, cost_usd: cost / 1e12, model, unpriced };
}

function tierPrice(tally: CostTally, given: Price, tier: string | undefined): Price {
  if (tier === undefined) return given;
  const { price, unknownTiers } = atTier(given, tier);
  if (!isFree(price)) for (const name of unknownTiers) tally.push(unpricedLine(`tier:${name}`));
  return price;
}

function addCall(tally: CostTally, usage: Usage, price: Price): void {
  if (usage.waived) return tally.push({ item: 'unbilled_refusal', quantity: totalInput(usage), rate: 0, cost: 0 });
  const { units } = usage;
  const rates = ratesFor(usage, price);
  const perUnit = units && price.units?.[units.name];
  if (units !== undefined && perUnit !== undefined)
    tally.add(units.name, units.count && Math.max(units.count, price.minimumUnits ?? 0), perUnit);
  else if (!price.tokenless) addTokens(tally, usage, rates);
  else if (price.units !== undefined) tally.push(unpricedLine(units?.name ?? 'tokens'));
  if (rates.request > 0) tally.add('request', usage.requests ?? 1, rates.request);
}

function ratesFor(usage: Usage, price: Price): Rates {
  if (price.longContext.length === 0) return price;
  return price.longContext.findLast(({ above }) => totalInput(usage) > above) ?? price;
}

function addTokens(tally: CostTally, usage: Usage, rates: Rates): void {
  const text = { input: usage.input, cacheRead: usage.cacheRead, output: usage.output };
  const mediaLines = usage.media && takeMedia(text, usage, rates);
  tally.add('input', text.input, rates.input);
  tally.add('cache_read', text.cacheRead, rates.cacheRead);
  if (usage.cacheWrite > 0) addCacheWrites(tally, usage, rates);
  const output = rates.unknown?.includes('output') ? undefined : rates.output;
  tally.add('output', text.output, output, rates.output);
  tally.add('reasoning', usage.reasoning, rates.reasoning ?? output, rates.output);
  if (mediaLines !== undefined) tally.push(...mediaLines);
  if (rates.unknown?.includes('long_context')) tally.push(unpricedLine('long_context'));
}

/** Returns the lines for media that are not billed as text, and subtracts their tokens from `text`. */
function takeMedia(text: Record<Bucket, number>, { media, units }: Usage, rates: Rates): CostLine[] {
  const lines: CostLine[] = [];
  const tally = new CostTally(lines);
  for (const [medium, item, bucket] of MEDIA) {
    const rate = rates.media?.[medium];
    if (rate === undefined && ORDINARY_MEDIA[units?.name ?? 'text'].includes(medium)) continue;
    const tokens = Math.min(media?.[medium] ?? 0, text[bucket]);
    text[bucket] -= tokens;
    tally.add(item, tokens, rate, rates[bucket]);
  }
  return lines;
}

function addCacheWrites(tally: CostTally, usage: Usage, rates: Rates): void {
  const { cacheWriteHour = 0, cacheWriteTtl = {} } = usage;
  const others = Object.entries(cacheWriteTtl);
  const shortLived = others.reduce((left, [, tokens]) => left - tokens, usage.cacheWrite - cacheWriteHour);
  const addKnown = (item: 'cache_write' | 'cache_write_hour', tokens: number, rate: number): void =>
    tally.add(item, tokens, rates.unknown?.includes(item) ? undefined : rate, rate);
  addKnown('cache_write', shortLived, rates.cacheWrite);
  addKnown('cache_write_hour', cacheWriteHour, rates.cacheWriteHour);
  for (const [ttl, tokens] of others)
    tally.add(`cache_write_${ttl}`, tokens, entryOf(rates.cacheWriteTtl, ttl), rates.cacheWrite);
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

function addSubCalls(tally: CostTally, { subCalls = [], serviceTier }: Usage, own: Price, find?: PriceOfModel): void {
  for (const { model, usage } of subCalls) {
    const found = model === undefined ? undefined : (entryOf(own.models, model) ?? find?.(model));
    if (model !== undefined && found === undefined && !isFree(own) && !usage.waived)
      tally.push(unpricedLine(`model:${model}`));
    tally.push(...linesOfModel(model, usage, found === undefined ? own : tierPrice(tally, found, serviceTier)));
  }
}

function addTools(tally: CostTally, { tools = {}, toolCalls }: Usage, price: Price, find?: PriceOfModel): void {
  // A free model with no tool prices is assumed to be a local one, whose tools are free too.
  const fallback = isFree(price) && price.tools === undefined ? 0 : undefined;
  for (const [tool, count] of Object.entries(tools)) {
    const rate = entryOf(price.tools, tool) ?? fallback;
    const call = rate === undefined ? entryOf(toolCalls, tool) : undefined;
    const found = call?.model === undefined ? undefined : (entryOf(price.models, call.model) ?? find?.(call.model));
    if (call === undefined || found === undefined) tally.add(tool, count, rate);
    else tally.push(...linesOfModel(call.model, call.usage, found));
  }
}

/** Returns the lines of a call to another model, without the per-request fee, since the client made one request. */
function linesOfModel(model: string | undefined, usage: Usage, price: Price): CostLine[] {
  const lines: CostLine[] = [];
  addCall(new CostTally(lines), { ...usage, requests: 0 }, price);
  return lines.map((line) => ({ ...line, model }));
}

export function unpricedLine(item: string): CostLine {
  return { item, cost: 0, unpriced: true };
}

function isFree({ input, output, request, units }: Price): boolean {
  return input === 0 && !output && request === 0 && !Object.values(units ?? {}).some(Boolean);
}
