import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as GenaiPrices from '@pydantic/genai-prices';
import type { ProviderConfig } from '@sluice/config';
import { toRate, type Price, type Rates } from '@sluice/core';

type Listed = GenaiPrices.ModelPrice;

/** The list's own names for the types that it knows. */
const VENDORS: ReadonlyMap<string, string> = new Map([
  ...['anthropic', 'azure', 'cerebras', 'deepseek', 'fireworks', 'groq', 'minimax', 'mistral'].map(
    (type) => [type, type] as const,
  ),
  ...['openai', 'openrouter', 'perplexity', 'together', 'zai'].map((type) => [type, type] as const),
  ['bedrock', 'aws'],
  ['gemini', 'google'],
  ['vertex', 'google'],
  ['xai', 'x-ai'],
]);

/** The list has no prices for batches. */
const HALVE_BATCHES = ['openai', 'azure'];

let library: typeof GenaiPrices | undefined;
let version: string | undefined;

/** The prices come with the package, and nothing is fetched. They take 20 MiB, so they are loaded only if needed. */
function load(): typeof GenaiPrices {
  return (library ??= createRequire(__filename)('@pydantic/genai-prices') as typeof GenaiPrices);
}

/** The package does not export its manifest, which lies one folder above its code. */
function listVersion(): string {
  const manifest = join(createRequire(__filename).resolve('@pydantic/genai-prices'), '../../package.json');
  return (version ??= `genai-prices:${(JSON.parse(readFileSync(manifest, 'utf8')) as { version: string }).version}`);
}

/** Who sells this provider's models, if the list knows. Any other hosted server is known by its URL. */
export function vendorOf({ type, baseUrl }: ProviderConfig): string | undefined {
  if (type !== 'openai-compatible' || !baseUrl.startsWith('https:')) return VENDORS.get(type);
  return load().findProvider({ providerApiUrl: baseUrl })?.id;
}

export interface ListedPrice {
  readonly price: Price | undefined;
  /** It depends on the date or the time of day. */
  readonly changes: boolean;
}

export function listedPrice(vendor: string, model: string, serviceTier: string | undefined, time: number): ListedPrice {
  const priceContext = serviceTier === undefined ? undefined : { service_tier: serviceTier };
  const found = load().calcPrice({}, model.replace(/^models\//, ''), {
    providerId: vendor,
    priceContext,
    timestamp: new Date(time),
  });
  if (found === null) return { price: undefined, changes: false };
  const changes =
    Array.isArray(found.model.prices) || (found.model.price_variants?.some(({ constraint }) => constraint) ?? false);
  // A model that is listed with no prices may be free, or only not priced yet.
  const isFree = found.model.id.endsWith(':free') || (vendor === 'openai' && found.model.id.includes('moderation'));
  const listed: Listed = isFree ? { input_mtok: 0, output_mtok: 0, ...found.model_price } : found.model_price;
  if (listed.input_mtok === undefined) return { price: byTheHour(listed.audio_hours), changes };
  const starts = Object.values(listed).flatMap((rate) =>
    typeof rate === 'object' ? rate.tiers.map(({ start }) => start) : [],
  );
  const longContext = [...new Set(starts)]
    .sort((a, b) => a - b)
    .map((above) => ({ above, ...ratesAt(listed, above + 1) }));
  const batchFactor = HALVE_BATCHES.includes(vendor) ? 0.5 : undefined;
  return { price: { ...ratesAt(listed, 0), longContext, batchFactor, version: listVersion() }, changes };
}

function byTheHour(dollars: unknown): Price | undefined {
  if (typeof dollars !== 'number') return undefined;
  const units = { seconds: (toRate(dollars) * 1e6) / 3600 };
  return { ...ratesAt({ input_mtok: 0 }, 0), longContext: [], units, tokenless: true, version: listVersion() };
}

function ratesAt(listed: Listed, inputTokens: number): Rates {
  const rate = (name: string): number | undefined => {
    const value = listed[name];
    if (typeof value !== 'object') return value === undefined ? undefined : toRate(value);
    const tier = value.tiers.toSorted((a, b) => a.start - b.start).findLast(({ start }) => inputTokens > start);
    return toRate(tier?.price ?? value.base);
  };
  const input = rate('input_mtok') as number;
  const cacheWrite = rate('cache_write_mtok') ?? input;
  return {
    input,
    output: rate('output_mtok'),
    reasoning: rate('output_reasoning_mtok'),
    cacheRead: rate('cache_read_mtok') ?? input,
    cacheWrite,
    cacheWriteHour: rate('cache_write_1h_mtok') ?? cacheWrite,
    // Listed for a thousand, where tokens are for a million.
    request: (rate('requests_kcount') ?? 0) * 1000,
    media: {
      imageInput: rate('input_image_mtok'),
      audioInput: rate('input_audio_mtok'),
      imageOutput: rate('output_image_mtok'),
    },
  };
}
