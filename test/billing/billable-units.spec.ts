import 'reflect-metadata';
import { NEVER } from 'rxjs';
import { loadConfiguration } from '@sluice/catalog';
import { NO_USAGE, RequestRecord, type Usage } from '@sluice/core';
import { PASSTHROUGH_ENDPOINTS } from '@sluice/dialects';
import { Prices } from '@sluice/pricing';
import { JobBill, jobPrice } from '@sluice/provider-objects';
import { PRESETS } from '@sluice/providers';
import { frame } from '../../apps/fake-provider/src/bedrock/frames';
import { CLIENTS, plainRequest } from '../support/clients';
import { answerWhole, planFor, relay, type ProviderName } from '../support/codec-rig';
import { DONE, FINISH, completion, event, say } from '../support/wire';

// All responses here are synthetic, in the shapes of the providers' SDKs.

const prices = new Prices({ snapshots: NEVER } as any);
const TIME = Date.parse('2026-12-01T12:00:00Z');
/** A thousand tokens in cost $1, and a thousand out $2. */
const OWN = { input: 1000, output: 2000 };

function targetOf(type: string, fields: object) {
  const provider = {
    type,
    base_url: 'http://127.0.0.1:1/v1',
    api_key: 'sk-1',
    ...(type === 'bedrock' && { region: 'r' }),
  };
  const file = { providers: { p: provider }, models: { m: { targets: [{ provider: 'p', ...fields }] } } };
  const options = { flags: {}, vendors: PRESETS, startDemo: null as any };
  const config = loadConfiguration(options, { SLUICE_CONFIG_INLINE: JSON.stringify(file) }).catalog.models[0]!
    .targets[0]!;
  return { config, model: config.model };
}

type Target = ReturnType<typeof targetOf>;
const own = (more: object = {}) => targetOf('vllm', { price: { ...OWN, ...more } });
const listed = (type: string, model: string, price?: object) => targetOf(type, { model, price });
const FREE = own({ input: 0, output: 0 });

/** The dollars that count against budgets, followed by what had no rate. */
function billed(target: Target, usage: Usage | undefined) {
  const record = new RequestRecord('chat', undefined);
  record.addAttempt(prices.bill(target, TIME, usage) as any);
  const unpriced = record.details?.unpriced_items ?? [];
  expect(record.cost === undefined).toBe(unpriced.length > 0);
  return [record.knownCost / 1e9, ...unpriced];
}

interface Answer {
  provider: ProviderName;
  whole: object;
  events: (string | Buffer)[];
}
type Case = [what: string, target: Target, answer: Answer, expected: (number | string)[]];

const named = (value: any) => `event: ${value.type}\n${event(value)}`;

function chat(counts: object, service_tier?: string): Answer {
  const usage = { prompt_tokens: 1000, completion_tokens: 1000, ...counts };
  // The tier is only in the first chunk.
  const first = event({ service_tier, choices: [{ index: 0, delta: { content: 'Hi' } }] });
  const events = [first, say('!'), FINISH, event({ choices: [], usage }), DONE];
  return { provider: 'openai', whole: { ...completion('Hi'), service_tier, usage }, events };
}

function responses(output: object[], more: object = {}, counts: object = {}): Answer {
  const usage = { input_tokens: 1000, output_tokens: 1000, ...counts };
  const whole = { id: 'resp_1', status: 'completed', output, usage, ...more };
  const items = output.map((item) => ({ type: 'response.output_item.done', item }));
  const events = [
    { type: 'response.created', response: {} },
    ...items,
    { type: 'response.completed', response: whole },
  ];
  return { provider: 'responses', whole, events: events.map(named) };
}

function messages(counts: object, blocks: object[] = [], stop: object = { stop_reason: 'end_turn' }): Answer {
  const usage: any = { input_tokens: 1000, output_tokens: 1000, ...counts };
  const { server_tool_use, iterations, output_tokens, ...first } = usage;
  const events = [
    { type: 'message_start', message: { content: [], usage: { ...first, output_tokens: 0 } } },
    ...blocks.map((content_block, index) => ({ type: 'content_block_start', index, content_block })),
    { type: 'message_delta', delta: stop, usage: { input_tokens: null, server_tool_use, iterations, output_tokens } },
    { type: 'message_stop' },
  ];
  return { provider: 'anthropic', whole: { content: blocks, ...stop, usage }, events: events.map(named) };
}

function gemini(counts: object, groundingMetadata?: object, modelVersion = 'gemini-3.5-flash'): Answer {
  const usageMetadata = { promptTokenCount: 1000, candidatesTokenCount: 1000, ...counts };
  const candidate = { content: { parts: [{ text: 'Hi' }] }, groundingMetadata };
  const whole = { modelVersion, candidates: [{ ...candidate, finishReason: 'STOP' }], usageMetadata };
  return { provider: 'gemini', whole, events: [event({ ...whole, candidates: [candidate] }), event(whole)] };
}

function converse(more: object, counts: object = {}): Answer {
  const metadata = { usage: { inputTokens: 1000, outputTokens: 1000, ...counts }, ...more };
  const whole = { output: { message: { content: [{ text: 'Hi' }] } }, stopReason: 'end_turn', ...metadata };
  const events = Object.entries({
    contentBlockDelta: { contentBlockIndex: 0, delta: { text: 'Hi' } },
    messageStop: { stopReason: 'end_turn' },
    metadata,
  }).map(([type, payload]) => frame('event', type, JSON.stringify(payload)));
  return { provider: 'bedrock', whole, events };
}

const AUDIO = { prompt_tokens_details: { audio_tokens: 500 }, completion_tokens_details: { audio_tokens: 1000 } };
const CACHE = { cache_read: 100, cache_write: 1250 };
const PRIORITY = { tiers: { priority: { input: 3000, output: 4000 } } };
const call = (tool: string, more: object = {}) => ({ type: `${tool}_call`, id: 'c', status: 'completed', ...more });
const serverTool = (name: string, more: object = {}) => ({
  type: 'server_tool_use',
  id: 's',
  name,
  input: {},
  ...more,
});
const turn = (type: string, model?: string, output_tokens = 1000) => ({
  type,
  model,
  input_tokens: 1000,
  output_tokens,
});
const fallback = (category: string) => ({ type: 'fallback', trigger: { category } });
const refusal = (category: string) => ({ stop_reason: 'refusal', stop_details: { category } });
const HOUR = { cache_creation_input_tokens: 1000, cache_creation: { ephemeral_1h_input_tokens: 400 } };
const HALF_DAY = {
  input_tokens_details: {
    cache_write_tokens: 1000,
    cache_write_tokens_details: { ttl_30m_tokens: 600, ttl_12h_tokens: 400 },
  },
};
const HAIKU = listed('anthropic', 'claude-haiku-4-5');
const MINI = listed('openai', 'gpt-4o-mini');
const ADVISED = messages({ iterations: [turn('message'), turn('advisor_message', 'claude-opus-4-8')] });
const FELL_BACK = {
  iterations: [turn('message', 'claude-haiku-4-5-20251001', 0), turn('fallback_message', 'claude-opus-4-8')],
};
const GUARDED = {
  invocationMetrics: { usage: { topicPolicyUnits: 2, wordPolicyUnits: 2, sensitiveInformationPolicyFreeUnits: 2 } },
};
const TRACE = { trace: { guardrail: { inputAssessment: { g: GUARDED }, outputAssessments: { g: [GUARDED] } } } };
const IMAGE_TOKENS = {
  tools: [{ type: 'image_generation', model: 'gpt-image-1' }],
  tool_usage: { image_gen: { input_tokens: 100, input_tokens_details: { image_tokens: 40 }, output_tokens: 4000 } },
};

// prettier-ignore
const CASES: Case[] = [
  ['plain tokens', own(), chat({}, 'default'), [3]],
  ["Groq's name for the standard tier", own(), chat({}, 'on_demand'), [3]],
  ['pictures in a prompt', own(), chat({ prompt_tokens_details: { image_tokens: 500 } }), [3]],
  ['audio at list rates', listed('openai', 'gpt-audio'), chat(AUDIO), [0.08125]],
  ['audio at configured rates', own({ audio_input: 4000, audio_output: 8000 }), chat(AUDIO), [10.5]],
  ['audio with no configured rate', own(), chat(AUDIO), [3, 'audio_input', 'audio_output']],
  ['audio with no list rate', listed('openai', 'gpt-4o-audio-preview'), chat(AUDIO), [0.0125, 'audio_input', 'audio_output']],
  ['audio and a tier on a free model', FREE, chat(AUDIO, 'priority'), [0]],
  ['an image in a chat', own(), chat({ completion_tokens_details: { image_tokens: 500 } }), [3, 'image_output']],
  ['priority at list rates', listed('openai', 'gpt-5.4'), chat({}, 'priority'), [0.035]],
  ['priority beyond its listed context', listed('openai', 'gpt-5.4'), chat({ prompt_tokens: 300_000 }, 'priority'), [1.53, 'long_context']],
  ['priority at Azure', listed('azure', 'gpt-5.4'), chat({}, 'priority'), [0.0175, 'tier:priority']],
  ['priority at xAI', listed('xai', 'grok-4.3'), chat({}, 'priority'), [0.00375, 'tier:priority']],
  ['a factor added to a list price', targetOf('azure', { priced_as: 'gpt-5.4', price: { tiers: { priority: { factor: 2 } } } }), chat({}, 'priority'), [0.035]],
  ['priority at configured rates', own(PRIORITY), chat({}, 'priority'), [7]],
  ['a tier with no rate for output', own({ tiers: { flex: { input: 500 } } }), chat({}, 'flex'), [2.5, 'output']],
  ['a price with no rate for output', targetOf('vllm', { price: { input: 1000 } }), chat({}), [1, 'output']],
  ['priority with no configured rate', own(), chat({}, 'priority'), [3, 'tier:priority']],
  ["a tier in Mistral's place for it", own(PRIORITY), chat({ service_tier: 'priority' }), [7]],
  ['a tier named like a member of every object', own(PRIORITY), chat({}, 'constructor'), [3, 'tier:constructor']],
  ["Claude's cache inside the prompt count", own(CACHE), chat({ cache_read_input_tokens: 600, cache_creation_input_tokens: 400, prompt_tokens_details: { cached_tokens: 0 } }), [2.56]],
  ["Claude's cache beside the prompt count", own(CACHE), chat({ cache_read_input_tokens: 5000 }), [3.5]],
  ["Claude's cache only in the total", own(CACHE), chat({ cache_read_input_tokens: 500, total_tokens: 2500 }), [3.05]],
  ['a cache write with no configured rate', own(), chat({ cache_creation_input_tokens: 1000 }), [3, 'cache_write']],
  ['the tokens of directed models', own(), chat({ total_tokens: 2600, prompt_tokens_details: { orchestration_input_tokens: 500 }, completion_tokens_details: { orchestration_output_tokens: 100 } }), [3.7]],
  ['a search model', listed('openai', 'gpt-4o-search-preview'), chat({}), [0.0125, 'web_search']],
  ['search sources', own({ tools: { search_source: 0.025 } }), chat({ num_sources_used: 4 }), [3.1]],
  ["xAI's stated cost", listed('xai', 'grok-4.3'), chat({ num_sources_used: 4, cost_in_usd_ticks: 1_330_500 }), [0.00013305]],
  ["OpenRouter's stated cost, for a model that the list lacks", listed('openrouter', 'new/model'), chat({ cost: 0.5 }), [0.5]],
  ["OpenRouter's fee on top of one's own key", listed('openrouter', 'new/model'), chat({ cost: 0.5, is_byok: true, cost_details: { upstream_inference_cost: 10 } }), [10.5]],
  ["Perplexity's stated cost", listed('perplexity', 'sonar'), responses([], {}, { cost: { total_cost: 0.25 } }), [0.25]],
  ['a stated cost under a configured price', listed('openrouter', 'new/model', OWN), chat({ cost: 0.5 }), [3]],
  ['a stated cost from any other vendor', MINI, chat({ cost: 0 }), [0.00075]],

  ['hosted searches', MINI, responses([call('web_search'), call('web_search', { action: { type: 'open_page' } }), call('web_search', { status: 'failed' }), call('file_search')]), [0.01325]],
  ["the provider's own count of searches", MINI, responses([call('web_search')], { tool_usage: { web_search: { num_requests: 3 } } }), [0.03075]],
  ['the search preview without reasoning', MINI, responses([call('web_search')], { tools: [{ type: 'web_search_preview' }] }), [0.00075, 'web_search_preview']],
  ['hosted tools with no rate', own(), responses(['image_generation', 'code_interpreter', 'hologram'].map((tool) => call(tool))), [3, 'image_generation', 'code_interpreter', 'hologram']],
  ['a hosted shell', own(), responses([call('shell', { environment: { type: 'container_reference' } })]), [3, 'shell']],
  ['tools that are free or run by the client', own(), responses([call('function', { call_id: 'f', name: 'f', arguments: '{}' }), ...['custom_tool', 'computer', 'shell', 'local_shell', 'apply_patch', 'mcp', 'tool_search'].map((tool) => call(tool))]), [3]],
  ['200 images at a rate added to the list', listed('openai', 'gpt-4o-mini', { tools: { image_generation: 0.04 } }), responses(Array(200).fill(call('image_generation'))), [8.00075]],
  ["an image at its own model's rates", MINI, responses([call('image_generation')], IMAGE_TOKENS), [0.16145]],
  ['a tool of a free local model', FREE, responses([call('web_search')]), [0]],
  ['tools beside prepaid tokens', own({ input: 0, output: 0, tools: { web_search: 1 } }), responses([call('web_search'), call('file_search')]), [1, 'file_search']],
  ["xAI's counts of tools", own({ tools: { x_search: 0.5 } }), responses([call('web_search')], {}, { server_side_tool_usage_details: { web_search_calls: 0, x_search_calls: 2 } }), [4]],
  ['a 12-hour cache write', own({ ...CACHE, cache_write_ttl: { '12h': 2500 } }), responses([], {}, HALF_DAY), [3.75]],
  ['a 12-hour cache write with no rate', own({ ...CACHE, cache_write_hour: 2000 }), responses([], {}, HALF_DAY), [3.25, 'cache_write_12h']],

  ['a standard Claude request', HAIKU, messages({ service_tier: 'standard', speed: 'standard', inference_geo: 'not_available' }), [0.006]],
  ["Claude's searches and free fetches", HAIKU, messages({ server_tool_use: { web_search_requests: 5, web_fetch_requests: 9 } }, [serverTool('web_search')]), [0.056]],
  ['a counter that is new', HAIKU, messages({ server_tool_use: { hologram_requests: 1 } }), [0.006, 'hologram']],
  ['code execution, which has no counter', HAIKU, messages({}, [serverTool('bash_code_execution')]), [0.006, 'code_execution']],
  ['code that filters a search', HAIKU, messages({ server_tool_use: { web_search_requests: 1 } }, [serverTool('code_execution'), serverTool('web_search', { caller: { type: 'code_execution_20260120' } })]), [0.016]],
  ['an hour in the cache', HAIKU, messages(HOUR), [0.00755]],
  ['an hour in the cache with no rate', own(CACHE), messages(HOUR), [4.25, 'cache_write_hour']],
  ['fast mode in the US', HAIKU, messages({ speed: 'fast', inference_geo: 'us' }), [0.006, 'tier:fast', 'tier:us']],
  ['tiers that stack', own({ tiers: { fast: { input: 6000, output: 4000 }, us: { factor: 1.1 } } }), messages({ speed: 'fast', inference_geo: 'us' }), [11]],
  ['compaction', HAIKU, messages({ iterations: [{ ...turn('compaction'), ...HOUR }, turn('message')] }), [0.01355]],
  ['an advisor at its list price', HAIKU, ADVISED, [0.036]],
  ['an advisor at a configured price', own({ models: { 'claude-opus-4-8': { input: 5000, output: 5000 } } }), ADVISED, [13]],
  ['an advisor with no price', own(), ADVISED, [6, 'model:claude-opus-4-8']],
  ['a fallback after a billed refusal', HAIKU, messages(FELL_BACK, [fallback('bio')]), [0.031]],
  ['a fallback after a free refusal', HAIKU, messages(FELL_BACK, [fallback('cyber')]), [0.03]],
  ['a free refusal', HAIKU, messages({ output_tokens: 0 }, [], refusal('cyber')), [0]],
  ['a refusal after some output', HAIKU, messages({}, [], refusal('cyber')), [0.006]],

  ['a standard Gemini request', own(), gemini({ trafficType: 'ON_DEMAND', serviceTier: 'standard', toolUsePromptTokenCount: 500 }), [3.5]],
  ["Gemini's audio, partly cached", listed('gemini', 'gemini-2.5-flash'), gemini({ cachedContentTokenCount: 200, promptTokensDetails: [{ modality: 'AUDIO', tokenCount: 700 }], cacheTokensDetails: [{ modality: 'AUDIO', tokenCount: 200 }] }), [0.00311]],
  ['grounding by the query', listed('gemini', 'gemini-3.5-flash'), gemini({}, { webSearchQueries: ['a', 'b', ''] }), [0.0385]],
  ['grounding by the prompt', listed('gemini', 'gemini-2.5-flash'), gemini({}, { webSearchQueries: ['a', 'b'] }, 'gemini-2.5-flash'), [0.0378]],
  ['grounding in maps', own(), gemini({}, { groundingChunks: [{ maps: {} }] }), [3, 'google_maps']],
  ['priority traffic', own(PRIORITY), gemini({ trafficType: 'ON_DEMAND_PRIORITY', serviceTier: 'priority' }), [7]],
  ['provisioned traffic', own(), gemini({ trafficType: 'PROVISIONED_THROUGHPUT' }), [3, 'tier:provisioned_throughput']],

  ['a standard Converse request', own(), converse({ serviceTier: { type: 'default' }, performanceConfig: { latency: 'standard' } }), [3]],
  ["Converse's tiers", own(PRIORITY), converse({ serviceTier: { type: 'priority' }, performanceConfig: { latency: 'optimized' } }), [7, 'tier:latency_optimized']],
  ["Converse's cache", own({ ...CACHE, cache_write_hour: 2000 }), converse({}, { cacheWriteInputTokens: 1000, cacheDetails: [{ ttl: '1h', inputTokens: 400 }, { ttl: '5m', inputTokens: 600 }] }), [4.55]],
  ['guardrail units', own({ tools: { guardrail_topic_policy: 0.25 } }), converse(TRACE), [4]],
];

const streamed = async (client: (typeof CLIENTS)[number], provider: ProviderName, events: Answer['events']) => {
  const { plan } = await planFor(client, provider, plainRequest(client, 'm', 'Hi', { stream: true }));
  return relay(plan, [Buffer.concat(events.map((piece) => Buffer.from(piece)))]);
};

test.each(CASES)('%s: one bill for every client, whole or streamed', async (_what, target, answer, expected) => {
  for (const client of CLIENTS) {
    const whole = answerWhole((await planFor(client, answer.provider, plainRequest(client, 'm'))).plan, answer.whole);
    for (const { error, usage } of [whole, await streamed(client, answer.provider, answer.events)])
      expect([client, error, usage?.estimated, billed(target, usage)]).toEqual([client, undefined, false, expected]);
  }
});

test.each<[string, Answer, number, string]>([
  ['Chat', chat({}, 'priority'), 2, 'tier:priority'],
  ['Responses', responses([call('image_generation')]), 2, 'image_generation'],
  ['Messages', messages({}, [serverTool('web_search'), { type: 'text', text: 'Hi' }]), 3, 'web_search'],
])('the estimate for a cut %s stream keeps what it had shown', async (_what, { provider, events }, sent, item) => {
  for (const client of CLIENTS) {
    const { usage } = await streamed(client, provider, events.slice(0, sent));
    expect([usage?.estimated, billed(own(), usage).slice(1)]).toEqual([true, [item]]);
  }
});

test("an advisor's tokens are in the request's counts", async () => {
  const { usage } = await streamed('messages', 'anthropic', ADVISED.events);
  expect(usage).toMatchObject({ input: 2000, output: 2000 });
});

const ASK = { inputTokens: 10, count: 1, outputCap: 0, characters: 1000, uploadSize: 0 };
const EDIT = {
  data: [{}],
  usage: { input_tokens: 1000, input_tokens_details: { image_tokens: 400 }, output_tokens: 1000 },
};

// prettier-ignore
test.each<[keyof typeof PASSTHROUGH_ENDPOINTS, Target, object, (number | string)[]]>([
  ['edits', own(), EDIT, [3, 'image_input']],
  ['edits', own({ image_input: 2000 }), EDIT, [3.4]],
  ['generations', listed('xai', 'grok-imagine-image'), { data: [{}], usage: { cost_in_usd_ticks: 2e8 } }, [0.02]],
  ['transcriptions', own(), { usage: { input_tokens: 1000, input_token_details: { audio_tokens: 1000 } } }, [1]],
  ['transcriptions', listed('groq', 'whisper-large-v3-turbo'), { duration: 2 }, [0.000111111]],
  ['speech', own({ audio_output: 5000 }), { usage: { input_tokens: 1000, output_tokens: 1000 } }, [6]],
  ['speech', listed('groq', 'canopylabs/orpheus-v1-english'), { usage: { input_tokens: 1 } }, [0.022]],
  ['rerank', targetOf('vllm', { price: { request: 0.002 } }), { meta: { billed_units: { search_units: 3 } } }, [0.006]],
  ['completions', own(), chat({}, 'priority').whole, [3, 'tier:priority']],
])('case %# on the route %s', (route, target, answer, expected) => {
  expect(billed(target, PASSTHROUGH_ENDPOINTS[route].readUsage(answer as any, ASK))).toEqual(expected);
});

test('a tier with no rate reserves at the standard rates', () => {
  const inputAt = (tier: string) => prices.of(own(PRIORITY), TIME, tier)!.input / 1e6;
  expect(['priority', 'auto', 'made-up'].map(inputAt)).toEqual([3000, 1000, 1000]);
});

describe('a job', () => {
  const USED = { ...NO_USAGE, input: 1000, output: 1000 };
  const total = (facts: object, isBatch: boolean, ...lines: Usage[]) => {
    const bill = new JobBill(jobPrice(JSON.parse(JSON.stringify(facts)), isBatch), isBatch, () => undefined);
    for (const line of lines) bill.add(line);
    return bill.total;
  };
  const batchAt = (target: Target) => {
    const price = prices.of(target, TIME);
    return { price, factor: price?.batchFactor ?? 1 };
  };

  test("has the list's batch rates, which do not discount hosted tools", () => {
    const searched = { ...USED, tools: { web_search: 1 } };
    expect(total(batchAt(MINI), true, searched, searched)).toMatchObject({
      cost: 20_750_000,
      usage: { tools: { web_search: 2 } },
    });
    expect(total(batchAt(listed('xai', 'grok-4.3')), true, USED).cost).toBe(3_000_000);
    expect(total(batchAt(listed('groq', 'openai/gpt-oss-120b')), true, { ...USED, cacheRead: 1000 }).cost).toBe(
      450_000,
    );
  });

  test('is unpriced if the list has no rate for batches', () => {
    expect(total(batchAt(listed('deepseek', 'deepseek-chat')), true, USED)).toMatchObject({
      cost: undefined,
      costLines: [{ item: 'input' }, { item: 'output' }, { item: 'tier:batch', unpriced: true }],
    });
  });

  test('is billed at the tier that it got, whichever it asked for', () => {
    const facts = { price: prices.of(own(PRIORITY), TIME, 'priority'), factor: 1 };
    expect([USED, { ...USED, serviceTier: 'priority' }].map((used) => total(facts, false, used).cost)).toEqual([
      3e9, 7e9,
    ]);
  });

  test('is billed from a price that was stored before prices had tools and tiers', () => {
    const price = {
      input: 1e9,
      output: 2e9,
      cacheRead: 1e9,
      cacheWrite: 1e9,
      cacheWriteHour: 1e9,
      request: 0,
      longContext: [],
      version: 'v',
    };
    expect(total({ price, factor: 0.5 }, true, USED, { ...USED, cacheWrite: 1000 }).cost).toBe(3.5e9);
    expect(total({ price, factor: 1 }, false, { ...USED, tools: { web_search: 1 } })).toMatchObject({
      cost: undefined,
      partialCost: 3e9,
    });
  });
});

test.each<[object, RegExp]>([
  [{ tools: { web_search: '$1' } }, /tools\.web_search: expected a number/],
  [{ tools: { web_search: -1 } }, /tools\.web_search: expected a number/],
  [{ tiers: { priority: 2 } }, /tiers\.priority: expected \{ factor/],
  [{ tiers: { priority: { output: 2 } } }, /tiers\.priority\.input: missing/],
  [{ tiers: { priority: { factor: 2, input: 1 } } }, /tiers\.priority\.input: unknown key/],
  [{ tiers: { batch: { factor: 0.5 } } }, /batch_factor/],
  [{ cache_write_ttl: { '1h': 2 } }, /cache_write_hour/],
  [{ models: { advisor: { tools: {} } } }, /models\.advisor\.input: missing/],
  [{ long_context: { above: 5, input: 1 } }, /long_context\.output: missing/],
])('the price %j is refused', (price, problem) => {
  expect(() => own(price)).toThrow(problem);
});
