import 'reflect-metadata';
import { calcPrice, findProvider } from '@pydantic/genai-prices';
import { billFor, totalInput, type Usage } from '@sluice/core';
import fc from 'fast-check';
import { NEVER } from 'rxjs';
import { Prices } from './prices';

const prices = new Prices({ snapshots: NEVER } as any);
const NOON = Date.parse('2026-06-01T12:00:00Z');
const target = (type: string, model: string, more: object = {}, baseUrl = 'http://127.0.0.1/v1') =>
  ({ config: { provider: { type, baseUrl }, ...more }, model }) as any;

const count = fc.oneof(fc.nat(5000), fc.nat(150_000));
const usage = fc
  .record({
    input: fc.oneof(count, fc.constantFrom(200_000, 200_001, 272_000)),
    cacheRead: count,
    cacheWrite: count,
    hour: count,
    output: count,
    reasoning: count,
  })
  .map(({ hour, ...counts }): Usage => ({
    ...counts,
    cacheWrite: counts.cacheWrite + hour,
    cacheWriteHour: hour,
    estimated: false,
  }));

test.each([
  ['openai', 'openai'],
  ['anthropic', 'anthropic'],
  ['vertex', 'google'],
  ['bedrock', 'aws'],
  ['deepseek', 'deepseek'],
  ['perplexity', 'perplexity'],
  ['xai', 'x-ai'],
])("the cost at %s is what the list's own arithmetic gives, to the nanodollar", (type, providerId) => {
  const priced = findProvider({ providerId })!
    .models.map(({ id }) => id)
    .filter((id) => prices.of(target(type, id), NOON)?.output !== undefined);
  expect(priced.length).toBeGreaterThan(1);
  fc.assert(
    fc.property(
      fc.constantFrom(...priced),
      usage,
      fc.nat(1440),
      fc.constantFrom(undefined, 'flex', 'priority'),
      (model, used, minutes, tier) => {
        const time = NOON + minutes * 60_000;
        const theirs = {
          input_tokens: totalInput(used),
          cache_read_tokens: used.cacheRead,
          cache_write_tokens: used.cacheWrite,
          cache_write_1h_tokens: used.cacheWriteHour,
          output_tokens: used.output + used.reasoning,
          output_reasoning_tokens: used.reasoning,
        };
        const expected = calcPrice(theirs, model, {
          providerId,
          timestamp: new Date(time),
          priceContext: tier && { service_tier: tier },
        })!.total_price;
        // Where a rate is missing, the list falls back to an ordinary one, which is what a partial cost does too.
        const { cost, partialCost } = billFor(used, prices.of(target(type, model), time, tier));
        expect(Math.abs((cost ?? partialCost)! - expected * 1e9)).toBeLessThanOrEqual(1);
      },
    ),
  );
});

test.each([
  ['a model that the list lacks', target('openai', 'no-such-model')],
  ["a server of one's own", target('vllm', 'gpt-4o')],
  ['a compatible server at an unknown URL', target('openai-compatible', 'gpt-4o', {}, 'https://llm.example.test/v1')],
])('%s has no price', (_what, unpriced) => {
  expect(prices.of(unpriced, NOON)).toBeUndefined();
});

test('a deployment is priced as the model that it names, and a compatible server by its URL', () => {
  const expected = prices.of(target('openai', 'gpt-4o'), NOON);
  expect(expected!.input).toBeGreaterThan(0);
  const { input, output, cacheRead } = expected!;
  expect(prices.of(target('azure', 'prod-1', { pricedAs: 'gpt-4o' }), NOON)).toMatchObject({
    input,
    output,
    cacheRead,
  });
  expect(prices.of(target('openai-compatible', 'gpt-4o', {}, 'https://api.openai.com/v1'), NOON)).toEqual(expected);
});
