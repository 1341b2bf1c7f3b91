import { NO_USAGE, type CostEntry, type Price } from '@sluice/core';
import { needsDetail, withCostLines } from './recorded-usage';

const usage = { ...NO_USAGE, input: 10, cacheWrite: 4, tools: { web_search: 1 } };
const price = { input: 1, output: 2, cacheRead: 1, cacheWrite: 1, cacheWriteHour: 1 } as Price;
const line = (item: string, model?: string): CostEntry => ({
  item,
  model,
  quantity: 3,
  usd_per_million: 1,
  cost_usd: 1,
});

test('usage is rebuilt from cost lines, unless a line shows what the counts cannot hold', () => {
  const lines = ['input', 'audio_input', 'cache_write_hour', 'web_search'].map((item) => line(item));
  expect(withCostLines(usage, lines)).toEqual({ ...usage, media: { audioInput: 3 }, cacheWriteHour: 3 });
  for (const other of [line('input', 'advisor'), line('unbilled_refusal'), line('cache_write_12h')])
    expect(withCostLines(usage, [other])).toBeUndefined();
});

test.each<[Partial<Price>, boolean, boolean]>([
  [{}, false, false],
  [{ media: { imageInput: 1 } }, false, false],
  [{ media: { imageInput: 5 } }, true, true],
  [{ media: { audioInput: 5 } }, true, false],
  [{ cacheWriteHour: 2 }, true, false],
])('a price with %j needs what token counts lack: %s, and what cost lines lack: %s', (rates, ...expected) => {
  expect([false, true].map((hasLines) => needsDetail(usage, { ...price, ...rates }, hasLines))).toEqual(expected);
});
