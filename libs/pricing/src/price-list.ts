import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { ProviderConfig } from '@sluice/catalog';
import { completeTier, toRate, type Counts, type Price, type Rates, type TokenRates } from '@sluice/core';
import type * as GenaiPrices from '@pydantic/genai-prices';

type Listed = GenaiPrices.ModelPrice;

/** The price list's names for the provider types that it knows. */
const VENDORS: ReadonlyMap<string, string> = new Map([
  ...['anthropic', 'azure', 'cerebras', 'databricks', 'deepseek', 'fireworks', 'groq', 'minimax', 'mistral'].map(
    (type) => [type, type] as const,
  ),
  ...['openai', 'openrouter', 'perplexity', 'together', 'zai'].map((type) => [type, type] as const),
  ['azure_ai', 'azure'],
  ['bedrock', 'aws'],
  ['gemini', 'google'],
  ['vertex', 'google'],
  ['voyage', 'voyageai'],
  ['xai', 'x-ai'],
]);

/** These vendors halve the price of every batch, also where the list has no batch rates. */
const HALVE_BATCHES = ['openai', 'azure'];

/** Groq bills a shorter recording as this long. */
const GROQ_MINIMUM_SECONDS = 10;

let library: typeof GenaiPrices | undefined;
let version: string | undefined;

/** Loads the price list, which comes with its package. The list takes 20 MiB, so it is loaded only if needed. */
function load(): typeof GenaiPrices {
  return (library ??= createRequire(__filename)('@pydantic/genai-prices') as typeof GenaiPrices);
}

/** The package does not export its manifest, which lies one folder above its code. */
function listVersion(): string {
  const manifest = join(createRequire(__filename).resolve('@pydantic/genai-prices'), '../../package.json');
  return (version ??= `genai-prices:${(JSON.parse(readFileSync(manifest, 'utf8')) as { version: string }).version}`);
}

/** Returns the price list's id for a provider's vendor, if any. An OpenAI-compatible server is found by its URL. */
export function vendorOf({ type, baseUrl }: ProviderConfig): string | undefined {
  if (type !== 'openai-compatible' || !baseUrl.startsWith('https:')) return VENDORS.get(type);
  return load().findProvider({ providerApiUrl: baseUrl })?.id;
}

export interface ListedPrice {
  readonly price: Price | undefined;
  /** True if the price depends on the date or the time of day. */
  readonly changes: boolean;
}

export function listedPrice(vendor: string, model: string, time: number): ListedPrice {
  const lookUp = (priceContext?: GenaiPrices.PriceContext): GenaiPrices.PriceCalculationResult =>
    load().calcPrice({}, model.replace(/^models\//, ''), {
      providerId: vendor,
      priceContext,
      timestamp: new Date(time),
    });
  const found = lookUp();
  if (found === null) return { price: undefined, changes: false };
  const { id, prices, price_variants: variants = [] } = found.model;
  const changes = Array.isArray(prices) || variants.some(({ constraint }) => constraint);
  // A model that is listed with no prices may be free, or only not priced yet.
  const isFree = id.endsWith(':free') || (vendor === 'openai' && id.includes('moderation'));
  const listed: Listed = isFree ? { input_mtok: 0, output_mtok: 0, ...found.model_price } : found.model_price;
  const units = listed.input_mtok === undefined ? unitRates(listed) : undefined;
  if (listed.input_mtok === undefined && units === undefined) return { price: undefined, changes };
  const standard = tokenRates(listed, id);
  const tiers: Record<string, TokenRates> = {};
  for (const { when } of variants) {
    const name = when.service_tier ?? when.processing;
    if (name === undefined) continue;
    // The list gives the standard rates for a tier that it has none for at this vendor or on this date.
    const rates = lookUp(when)?.model_price ?? found.model_price;
    if (JSON.stringify(rates) !== JSON.stringify(found.model_price))
      tiers[name] = completeTier(standard, tokenRates(rates, id));
  }
  const batchFactor = batchFactorOf(vendor, standard, tiers.batch);
  const price: Price = {
    ...standard,
    unknown: [...(standard.unknown ?? []), ...(batchFactor === undefined ? (['batch'] as const) : [])],
    version: listVersion(),
    units,
    minimumUnits: vendor === 'groq' && units?.seconds !== undefined ? GROQ_MINIMUM_SECONDS : undefined,
    tokenless: units !== undefined || undefined,
    batchFactor,
    tools: toolRates(listed, vendor, id),
    tiers,
    trustsStatedCost: statesCost(vendor) || undefined,
  };
  return { price, changes };
}

/** True for the vendors whose responses say what they charged, in dollars. */
export function statesCost(vendor: string | undefined): boolean {
  return vendor === 'openrouter' || vendor === 'x-ai' || vendor === 'perplexity';
}

/** Returns the factor for a batch of a model that has no batch rates, if the vendor has such a factor. */
export function defaultBatchFactor(vendor: string | undefined): number | undefined {
  return vendor !== undefined && HALVE_BATCHES.includes(vendor) ? 0.5 : undefined;
}

/** Returns the factor for a batch's reservation. The bill uses the list's own batch rates, where there are any. */
function batchFactorOf(vendor: string, standard: Rates, batch: Rates | undefined): number | undefined {
  if (batch === undefined || standard.input === 0) return defaultBatchFactor(vendor);
  return Math.max(batch.input / standard.input, (batch.output ?? 0) / (standard.output || Infinity));
}

function unitRates({ audio_hours: hour, input_mchars: characters }: Listed): Price['units'] {
  if (typeof hour === 'number') return { seconds: (toRate(hour) * 1e6) / 3600 };
  return typeof characters === 'number' ? { characters: toRate(characters) } : undefined;
}

function toolRates(listed: Listed, vendor: string, id: string): Counts | undefined {
  const each = (name: string): number | undefined => {
    const perMillion = rateAt(listed, name, 0);
    // Tools are priced per thousand uses, whereas tokens are priced per million.
    return perMillion && perMillion * 1000;
  };
  // The list gives Azure OpenAI's rates, but Azure searches with Bing, at another price.
  const search = vendor === 'azure' && !id.includes('claude') ? undefined : each('web_searches_kcount');
  return defined({
    web_search: search,
    // The preview tool costs more than the listed rate with a model that does not reason.
    web_search_preview: id.startsWith('gpt-4') ? undefined : search,
    file_search: each('storage_searches_kcount'),
    citation_token: rateAt(listed, 'output_citation_mtok', 0),
  });
}

function tokenRates(listed: Listed, id: string): TokenRates {
  const starts = Object.values(listed).flatMap((rate) =>
    typeof rate === 'object' ? rate.tiers.map(({ start }) => start) : [],
  );
  const longContext = [...new Set(starts)]
    .sort((a, b) => a - b)
    .map((above) => ({ above, ...ratesAt(listed, id, above + 1) }));
  return { ...ratesAt(listed, id, 0), longContext };
}

function ratesAt(listed: Listed, id: string, inputTokens: number): Rates {
  const rate = (name: string): number | undefined => rateAt(listed, name, inputTokens);
  const input = rate('input_mtok') ?? 0;
  const [cacheWrite, cacheWriteHour] = [rate('cache_write_mtok'), rate('cache_write_1h_mtok')];
  return {
    input,
    output: rate('output_mtok'),
    reasoning: rate('output_reasoning_mtok'),
    cacheRead: rate('cache_read_mtok') ?? input,
    cacheWrite: cacheWrite ?? input,
    cacheWriteHour: cacheWriteHour ?? cacheWrite ?? input,
    // Requests are priced per thousand, whereas tokens are priced per million.
    request: (rate('requests_kcount') ?? 0) * 1000,
    media: defined({
      imageInput: rate('input_image_mtok'),
      audioInput: rate('input_audio_mtok'),
      videoInput: rate('input_video_mtok'),
      audioCacheRead: rate('cache_audio_read_mtok'),
      imageCacheRead: rate('cache_image_read_mtok'),
      imageOutput: rate('output_image_mtok'),
      audioOutput: rate('output_audio_mtok'),
      videoOutput: rate('output_video_mtok'),
    }),
    unknown: [
      // The list has no rate for writes where a vendor bills them as input. Claude's always cost more.
      ...(cacheWrite === undefined && id.includes('claude') ? (['cache_write'] as const) : []),
      ...(cacheWriteHour === undefined ? (['cache_write_hour'] as const) : []),
    ],
  };
}

function rateAt(listed: Listed, name: string, inputTokens: number): number | undefined {
  const value = listed[name];
  if (typeof value !== 'object') return value && toRate(value);
  const tier = value.tiers.toSorted((a, b) => a.start - b.start).findLast(({ start }) => inputTokens > start);
  return toRate(tier?.price ?? value.base);
}

function defined(rates: Partial<Counts>): Counts | undefined {
  const entries = Object.entries(rates).filter((entry): entry is [string, number] => entry[1] !== undefined);
  return entries.length === 0 ? undefined : Object.fromEntries(entries);
}
