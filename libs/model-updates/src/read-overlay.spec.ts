import { ModelFacts } from '@sluice/model-facts';
import { implausibleChanges } from './plausibility';
import { readLiteLlm } from './read-litellm';
import { readRows } from './read-rows';

const row = (price: object, model = 'm') => ({
  hosts: ['groq'],
  models: [model],
  price: price as Record<string, unknown>,
  source: 'a test',
  date: '2026-12-30',
});

test('the built-in file is valid, and needs no conversion', () => {
  const expected = ModelFacts.file.rows.map((one) => ({ ...one, note: undefined }));
  expect(readRows({ ...ModelFacts.file })).toEqual(expected);
});

test.each<[object, RegExp]>([
  [row({ input: -1 }), /input/],
  [row({ input: 90_000 }), /implausible/],
  [row({ input: 1 }, 'm*'), /without wildcards/],
  [{ ...row({ input: 1 }), source: undefined }, /needs a source/],
  [{ models: ['m'], rules: { context_window: 3 } }, /implausible/],
  [{ models: ['m'], rules: { samplng: 'all' } }, /unknown key/],
  [{ rules: { sampling: 'all' } }, /models: missing/],
])('the row %j is refused', (given, problem) => {
  expect(() => readRows({ version: 1, rows: [given] })).toThrow(problem);
});

test.each([
  [[row({ input: 3 })], 0],
  [[row({ input: 0 })], 1],
  [[row({ input: 21 })], 1],
])('an update to %j has %i suspect changes', async (next, count) => {
  expect((await implausibleChanges([row({ input: 2 })], next)).size).toBe(count);
});

test('an update that lacks most models is refused', async () => {
  await expect(implausibleChanges([row({ input: 2 })], [row({ input: 2 }, 'other')])).rejects.toThrow(/are gone/);
});

describe("LiteLLM's file", () => {
  const entry = { litellm_provider: 'vertex_ai-language-models', mode: 'chat', input_cost_per_token: 2e-6 };

  test('gives limits, features and token rates', async () => {
    const acme = {
      ...entry,
      max_input_tokens: 300_000,
      max_output_tokens: 8000,
      supports_vision: true,
      output_cost_per_token: 8e-6,
      input_cost_per_token_above_200k_tokens: 4e-6,
      output_cost_per_token_above_200k_tokens: 12e-6,
      input_cost_per_token_flex: 1e-6,
      input_cost_per_token_batches: 1e-6,
      search_context_cost_per_query: { search_context_size_medium: 0.01 },
    };
    expect(await readLiteLlm({ sample_spec: {}, 'vertex_ai/acme': acme }, [])).toMatchObject([
      {
        hosts: ['vertex'],
        models: ['acme'],
        rules: { context_window: 300_000, max_output_tokens: 8000, input_modalities: ['text', 'image'] },
        price: {
          input: 2,
          output: 8,
          long_context: { above: 200_000, input: 4, output: 12 },
          tiers: { flex: { input: 1 } },
          batch_factor: 0.5,
          tools: { web_search: 0.01 },
        },
      },
    ]);
  });

  test.each([
    [{ mode: 'image_generation', output_cost_per_image: 0.04 }, { image: 0.04 }],
    [{ mode: 'audio_transcription', input_cost_per_second: 0.0001 }, { audio_minute: 0.006 }],
    [{ mode: 'audio_speech', input_cost_per_character: 15e-6 }, { characters: 15 }],
    [{ mode: 'rerank', input_cost_per_query: 0.002 }, { request: 0.002 }],
    [{ mode: 'chat', input_cost_per_token: 0, output_cost_per_token: 0 }, undefined],
  ])('prices %j', async (fields, price) => {
    expect((await readLiteLlm({ m: { litellm_provider: 'openai', ...fields } }, []))[0]?.price).toEqual(price);
  });

  test.each([0, -1e-6, 1, 'free'])('has a suspect model if its rate becomes %j', async (rate) => {
    const previous = await readLiteLlm({ m: entry }, []);
    const suspect = new Map<string, string>();
    await readLiteLlm({ m: { ...entry, input_cost_per_token: rate }, other: entry }, previous, suspect);
    expect([...suspect.keys()]).toEqual([expect.stringMatching(/\/m$/)]);
  });
});
