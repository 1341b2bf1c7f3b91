import { LITELLM_RATE_NAMES } from '@sluice/model-facts';
import type { Section } from '../input/section';
import { isMapping, unlessEmpty, type Mapping } from '../input/values';

/** The reasoning rate is read separately, and has no tiers. */
const TOKEN_PRICES = Object.entries(LITELLM_RATE_NAMES).filter(([ours]) => ours !== 'reasoning');
const LONG_CONTEXTS = [128, 200, 272];
const TIERS = ['priority', 'flex'];

/** Reads one of LiteLLM's prices, multiplied by `times`. */
type Dollars = (name: string, times?: number) => number | undefined;

type Rates = Record<string, number | undefined>;

/**
 * Converts a deployment's prices from LiteLLM's (per token) to Sluice's (per million tokens). `params` overrides
 * `info`.
 */
export function readPrice(params: Section, info: Section): Mapping | undefined {
  const dollars: Dollars = (name, times = 1) => {
    const [own, other] = [params.number(name), info.number(name)];
    const each = own ?? other;
    return each === undefined ? undefined : Number((each * times).toPrecision(12));
  };
  const usual = ratesOf(dollars, '');
  // The cache-hit and reasoning rates cannot be added to a list price. Without ordinary rates they stay unread, and so
  // are reported.
  const hasRates = (usual.input ?? usual.output) !== undefined;
  const cacheHit = hasRates ? dollars('input_cost_per_token_cache_hit', 1e6) : undefined;
  const reasoning = hasRates ? dollars('output_cost_per_reasoning_token', 1e6) : undefined;
  const batch = dollars('input_cost_per_token_batches', 1e6);
  const batchOutput = dollars('output_cost_per_token_batches', 1e6) ?? 0;
  const sum = (...parts: (number | undefined)[]): number | undefined =>
    parts.some((part) => part !== undefined) ? parts.reduce((a = 0, b = 0) => a + b) : undefined;
  const [ownSearch, otherSearch] = [searchPrice(params), searchPrice(info)];
  const search = ownSearch ?? otherSearch;
  const fileSearch = dollars('file_search_cost_per_1k_calls', 1e-3);
  return unlessEmpty({
    ...usual,
    input: usual.input ?? (usual.output === undefined ? undefined : 0),
    cache_read: usual.cache_read ?? cacheHit,
    reasoning,
    long_context: longContext(dollars, '', usual),
    request: sum(dollars('input_cost_per_request'), dollars('input_cost_per_query')),
    image: sum(dollars('input_cost_per_image'), dollars('output_cost_per_image')),
    audio_minute: sum(dollars('input_cost_per_second', 60), dollars('output_cost_per_second', 60)),
    characters: dollars('input_cost_per_character', 1e6),
    batch_factor:
      batch !== undefined && usual.input
        ? Math.min(Math.max(batch / usual.input, batchOutput / (usual.output || Infinity)), 1)
        : undefined,
    tools: unlessEmpty({
      web_search: search,
      web_search_preview: search,
      file_search: fileSearch,
      citation_token: dollars('citation_cost_per_token'),
    }),
    tiers: unlessEmpty({
      ...factorsOf(info),
      ...Object.fromEntries(TIERS.map((tier) => [tier, tierRates(dollars, tier)])),
    }),
  });
}

/**
 * Returns true if a price has ordinary rates. Any other price only adds to the list price, which must then know the
 * model.
 */
export function replacesList(price: Mapping | undefined): boolean {
  return ['input', 'request', 'image', 'audio_minute', 'characters'].some((key) => price?.[key] !== undefined);
}

function ratesOf(dollars: Dollars, suffix: string): Rates {
  return Object.fromEntries(TOKEN_PRICES.map(([ours, theirs]) => [ours, dollars(theirs + suffix, 1e6)]));
}

function longContext(dollars: Dollars, suffix: string, usual: Rates): Mapping | undefined {
  const long = LONG_CONTEXTS.map((thousands) => ({
    thousands,
    rates: ratesOf(dollars, `_above_${thousands}k_tokens${suffix}`),
  })).find(({ rates }) => rates.input !== undefined);
  return long && { above: long.thousands * 1000, ...long.rates, output: long.rates.output ?? usual.output };
}

/** Returns a tier's rates. A tier with no input rate is left out, so that requests which use it are unpriced. */
function tierRates(dollars: Dollars, tier: string): Mapping | undefined {
  const rates = ratesOf(dollars, `_${tier}`);
  if (rates.input === undefined) return undefined;
  const long = longContext(dollars, `_${tier}`, rates);
  return { ...rates, long_context: long?.output === undefined ? undefined : long };
}

/** Returns LiteLLM's multipliers for Anthropic's fast mode and US-only inference. */
function factorsOf(info: Section): Mapping {
  if (!isMapping(info.peek('provider_specific_entry'))) return {};
  const entry = info.section('provider_specific_entry');
  const factors = ['fast', 'us'].map((tier) => [tier, unlessEmpty({ factor: entry.number(tier) })] as const);
  return Object.fromEntries(factors);
}

/**
 * Returns the highest of LiteLLM's prices for each size of search context, because a response does not give the size.
 */
function searchPrice(section: Section): number | undefined {
  const key = 'search_context_cost_per_query';
  if (!isMapping(section.peek(key))) return section.number(key);
  const sizes = section.section(key);
  const prices = ['low', 'medium', 'high'].flatMap((size) => sizes.number(`search_context_size_${size}`) ?? []);
  return prices.length === 0 ? undefined : Math.max(...prices);
}
