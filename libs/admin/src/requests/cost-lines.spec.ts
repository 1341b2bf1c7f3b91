import { NO_USAGE, costOf, type Price } from '@sluice/core';
import fc from 'fast-check';
import { costLines } from './cost-lines';

const rates = (input: number) => ({
  input,
  output: 5 * input,
  reasoning: 7 * input,
  cacheRead: 123,
  cacheWrite: 2 * input,
  cacheWriteHour: 4 * input,
  request: 9000,
});
const PRICE: Price = {
  ...rates(1_250_001),
  version: 'v',
  longContext: [{ ...rates(3_000_000), above: 200_000 }],
  units: { images: 4e10 },
};
const tokens = fc.nat(150_000);

test('the lines are the sum that the gateway charged, with nothing left over', () => {
  fc.assert(
    fc.property(
      fc.record({ input: tokens, cacheRead: tokens, cacheWrite: tokens, output: tokens, reasoning: tokens }),
      (used) => {
        const counts = {
          input_tokens: used.input + used.cacheRead + used.cacheWrite,
          cache_read_tokens: used.cacheRead,
          cache_write_tokens: used.cacheWrite,
          output_tokens: used.output + used.reasoning,
          reasoning_tokens: used.reasoning,
        };
        const usd = costOf({ ...NO_USAGE, ...used }, PRICE)! / 1e9;
        const lines = costLines(counts, PRICE, usd);
        expect(lines.map(({ item }) => item)).not.toContain('other');
        expect(lines.reduce((sum, { cost_usd }) => sum + cost_usd, 0)).toBeCloseTo(usd, 8);
      },
    ),
  );
});

test('units take the place of tokens, and a discount is a line of its own', () => {
  expect(
    costLines({ input_tokens: 9, units: { images: 2 } }, PRICE, 0.040000009).map(({ item, cost_usd }) => [
      item,
      cost_usd,
    ]),
  ).toEqual([
    ['images', 0.08],
    ['request', 9e-9],
    ['other', -0.04],
  ]);
});
