import 'reflect-metadata';
import { Notices } from '../notices';
import { readPrice, replacesList } from './price';
import { Section } from '../input/section';

const priceOf = (params: object, info: object = {}) => {
  const section = (given: object) => new Section('', given as any, new Notices());
  return readPrice(section(params), section(info));
};

test("LiteLLM's rates for audio, searches, tiers and long-lived cache writes are carried over", () => {
  const params = {
    input_cost_per_token: 1e-6,
    output_cost_per_token: 2e-6,
    output_cost_per_reasoning_token: 3e-6,
    cache_creation_input_token_cost_above_1hr: 4e-6,
    input_cost_per_audio_token: 32e-6,
    output_cost_per_audio_token: 64e-6,
    input_cost_per_token_priority: 2e-6,
    output_cost_per_token_priority: 4e-6,
    input_cost_per_token_above_272k_tokens_priority: 5e-6,
    input_cost_per_token_flex: 5e-7,
  };
  const info = {
    search_context_cost_per_query: { search_context_size_low: 0.01, search_context_size_high: 0.03 },
    file_search_cost_per_1k_calls: 2.5,
    provider_specific_entry: { us: 1.1 },
  };
  expect(priceOf(params, info)).toEqual({
    ...{ input: 1, output: 2, reasoning: 3, cache_write_hour: 4, audio_input: 32, audio_output: 64 },
    tools: { web_search: 0.03, web_search_preview: 0.03, file_search: 0.0025 },
    tiers: {
      priority: { input: 2, output: 4, long_context: { above: 272_000, input: 5, output: 4 } },
      flex: { input: 0.5 },
      us: { factor: 1.1 },
    },
  });
});

test('a rate for audio alone adds to the list price', () => {
  const prices = [{ input_cost_per_audio_token: 1e-6 }, { input_cost_per_token: 1e-6 }];
  expect(prices.map((params) => replacesList(priceOf(params)))).toEqual([false, true]);
});
