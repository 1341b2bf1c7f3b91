import { isRecord } from '@sluice/config';
import { LITELLM_RATE_NAMES } from '@sluice/model-facts';

type Entry = Readonly<Record<string, unknown>>;
type Rates = Record<string, unknown>;

/** A value that is not a number becomes `NaN`, which the plausibility check then reports. */
function dollars(value: unknown, factor = 1): number | undefined {
  if (value === undefined || value === null) return undefined;
  return typeof value === 'number' ? Number((value * factor).toFixed(9)) : NaN;
}

/** Removes the undefined values, and returns `undefined` if none is left. */
export function compact(values: Rates): Rates | undefined {
  const entries = Object.entries(values).filter(([, value]) => value !== undefined);
  return entries.length === 0 ? undefined : Object.fromEntries(entries);
}

function ratesWith(entry: Entry, suffix: string): Rates | undefined {
  const rates = Object.entries(LITELLM_RATE_NAMES).map(
    ([own, name]) => [own, dollars(entry[name + suffix], 1e6)] as const,
  );
  return entry[LITELLM_RATE_NAMES.input + suffix] == null ? undefined : compact(Object.fromEntries(rates));
}

/** Returns a service tier's rates, with its rates for long prompts. `tier` is empty or a suffix such as `_flex`. */
function tierRates(entry: Entry, tier: string): Rates | undefined {
  const rates = ratesWith(entry, tier);
  const thousands = Object.keys(entry)
    .map((key) => /^input_cost_per_token_above_([1-9]\d{0,4})k_tokens$/.exec(key)?.[1])
    .find(Boolean);
  const long = thousands && ratesWith(entry, `_above_${thousands}k_tokens${tier}`);
  if (!rates || !long) return rates;
  return { ...rates, long_context: { output: rates.output ?? 0, ...long, above: Number(thousands) * 1000 } };
}

function unitRates(entry: Entry): Rates | undefined {
  const { mode } = entry;
  const image = entry.output_cost_per_image ?? entry.input_cost_per_image;
  const second = entry.input_cost_per_second || entry.output_cost_per_second;
  // A model that has token rates for its images or audio is billed by them.
  return compact({
    request: dollars(entry.input_cost_per_request ?? (mode === 'rerank' ? entry.input_cost_per_query : undefined)),
    image: mode === 'image_generation' && !entry.output_cost_per_image_token ? dollars(image) : undefined,
    audio_minute: mode === 'audio_transcription' && !entry.input_cost_per_token ? dollars(second, 60) : undefined,
    characters: mode === 'audio_speech' ? dollars(entry.input_cost_per_character, 1e6) : undefined,
  });
}

/** Converts an entry's prices to the keys of a target's `price`. */
export function priceOf(entry: Entry): Rates | undefined {
  const [tokens, units] = [tierRates(entry, ''), unitRates(entry)];
  // LiteLLM also writes zero for a price that it does not know, and a budget must not treat such a model as free.
  const isZero = (rates: Rates = {}): boolean => Object.values(rates).every((rate) => rate === 0);
  if (isZero(tokens) && isZero(units)) return undefined;
  const searches = entry.search_context_cost_per_query;
  const batch = Number(dollars(entry.input_cost_per_token_batches, 1e6)) / Number(tokens?.input);
  return compact({
    ...tokens,
    ...units,
    tools: compact({
      web_search: dollars(isRecord(searches) ? searches.search_context_size_medium : undefined),
      file_search: dollars(entry.file_search_cost_per_1k_calls, 1e-3),
      citation_token: dollars(entry.citation_cost_per_token),
    }),
    tiers: compact({ priority: tierRates(entry, '_priority'), flex: tierRates(entry, '_flex') }),
    batch_factor: batch > 0 && batch <= 1 ? dollars(batch) : undefined,
  });
}
