import type { Section } from './section';
import { unlessEmpty, type Mapping } from './values';

const TOKEN_PRICES = {
  input: 'input_cost_per_token',
  output: 'output_cost_per_token',
  cache_read: 'cache_read_input_token_cost',
  cache_write: 'cache_creation_input_token_cost',
  cache_write_hour: 'cache_creation_input_token_cost_above_1hr',
};

const LONG_CONTEXTS = [128, 200, 272];

/** LiteLLM's prices are for one of each, and ours for a million tokens. `params` beat `info`. */
export function readPrice(params: Section, info: Section): Mapping | undefined {
  const dollars = (name: string, times = 1): number | undefined => {
    const [own, other] = [params.number(name), info.number(name)];
    const each = own ?? other;
    return each === undefined ? undefined : Number((each * times).toPrecision(12));
  };
  const rates = (suffix: string): Record<string, number | undefined> =>
    Object.fromEntries(Object.entries(TOKEN_PRICES).map(([ours, theirs]) => [ours, dollars(theirs + suffix, 1e6)]));
  const usual = rates('');
  const long = LONG_CONTEXTS.map((thousands) => ({ thousands, rates: rates(`_above_${thousands}k_tokens`) })).find(
    (tier) => tier.rates.input !== undefined,
  );
  const batch = dollars('input_cost_per_token_batches', 1e6);
  const sum = (...parts: (number | undefined)[]): number | undefined =>
    parts.some((part) => part !== undefined) ? parts.reduce((a = 0, b = 0) => a + b) : undefined;
  return unlessEmpty({
    ...usual,
    input: usual.input ?? (usual.output === undefined ? undefined : 0),
    long_context: long && {
      above: long.thousands * 1000,
      ...long.rates,
      output: long.rates.output ?? usual.output,
    },
    request: sum(dollars('input_cost_per_request'), dollars('input_cost_per_query')),
    image: sum(dollars('input_cost_per_image'), dollars('output_cost_per_image')),
    audio_minute: sum(dollars('input_cost_per_second', 60), dollars('output_cost_per_second', 60)),
    characters: dollars('input_cost_per_character', 1e6),
    batch_factor: batch !== undefined && usual.input ? Math.min(batch / usual.input, 1) : undefined,
  });
}
