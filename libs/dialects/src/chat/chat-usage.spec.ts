import { readChatUsage } from './chat-usage';

const counts = { prompt_tokens: 100, completion_tokens: 20 };

test.each([
  [{ usage: counts }, [100, 0, 0, 20, 0]],
  [{ x_groq: { usage: counts } }, [100, 0, 0, 20, 0]],
  [{ usage: { ...counts, prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 30 } } }, [10, 60, 30, 20, 0]],
  [
    { usage: { ...counts, prompt_cache_hit_tokens: 60, prompt_tokens_details: { cached_tokens: 60 } } },
    [40, 60, 0, 20, 0],
  ],
  [{ usage: { ...counts, cached_tokens: 500, prompt_tokens_details: null } }, [0, 100, 0, 20, 0]],
  [
    { usage: { ...counts, total_tokens: 120, completion_tokens_details: { reasoning_tokens: 15 } } },
    [100, 0, 0, 5, 15],
  ],
  [
    { usage: { ...counts, total_tokens: 170, completion_tokens_details: { reasoning_tokens: 50 } } },
    [100, 0, 0, 20, 50],
  ],
  [{ usage: { prompt_tokens: 100, total_tokens: 130 } }, [100, 0, 0, 30, 0]],
])('%j is %j', (response, [input, cacheRead, cacheWrite, output, reasoning]) => {
  expect(readChatUsage(response)).toEqual({ input, cacheRead, cacheWrite, output, reasoning, estimated: false });
});

test.each([
  null,
  {},
  { prompt_tokens: 0, completion_tokens: 0 },
  { prompt_tokens: -1 },
  { prompt_tokens: '5' },
  { prompt_tokens: 5 },
])('%j is unknown, not zero', (usage) => expect(readChatUsage({ usage })).toBeUndefined());
