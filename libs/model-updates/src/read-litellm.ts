import { isRecord } from '@sluice/config';
import { MODALITIES } from '@sluice/core';
import { BUILT_IN_FACTS, type FactRow } from '@sluice/model-facts';
import { namesOf, type SuspectChanges } from './hold-back';
import { compact, priceOf } from './litellm-prices';
import { paced } from './paced';
import { implausibleValues } from './plausibility';
import { RefusedUpdate } from './refused-update';

type Entry = Readonly<Record<string, unknown>>;

const MAX_ENTRIES = 20_000;
/** The published file always has a few mistaken entries, so this share of them may be skipped. */
const MAX_SKIPPED_SHARE = 0.02;

const SAME_NAMES = 'anthropic azure azure_ai bedrock cerebras databricks deepseek gemini groq minimax mistral openai';

/** Sluice's provider type for each `litellm_provider`, without the kind of model that follows a hyphen. */
const HOSTS: ReadonlyMap<string, string> = new Map([
  ...`${SAME_NAMES} openrouter perplexity sambanova voyage xai zai`.split(' ').map((type) => [type, type] as const),
  ['bedrock_converse', 'bedrock'],
  ['fireworks_ai', 'fireworks'],
  ['nvidia_nim', 'nvidia-nim'],
  ['oci', 'oracle'],
  ['together_ai', 'together'],
  ['vertex_ai', 'vertex'],
]);

const MODALITY_FLAGS = {
  image: 'supports_vision',
  pdf: 'supports_pdf_input',
  audio: 'supports_audio_input',
  video: 'supports_video_input',
};

/**
 * Converts LiteLLM's `model_prices_and_context_window.json` to rows. `previous` holds the rows in force.
 * A model in `previous` whose entry has become implausible, or has lost its price, is added to `suspect`.
 */
export async function readLiteLlm(
  file: Entry,
  previous: readonly FactRow[],
  suspect: SuspectChanges = new Map(),
): Promise<FactRow[]> {
  // The longer id comes later, so that a snapshot's row wins over its model's row.
  const entries = Object.entries(file).sort(([a], [b]) => a.length - b.length);
  if (entries.length > MAX_ENTRIES) throw new RefusedUpdate([`expected at most ${MAX_ENTRIES} models`]);
  const earlier = new Map(previous.map((row) => [row.source, row]));
  const rows: FactRow[] = [];
  const skipped: string[] = [];
  await paced(entries, ([key, entry]) => {
    const row = isRecord(entry) ? rowOf(key, entry) : undefined;
    if (row === undefined) return;
    const [problem] = implausibleValues(row);
    const old = earlier.get(key);
    const [name = key] = namesOf(row);
    if (problem === undefined) rows.push(row);
    else if (old) suspect.set(name, problem);
    else skipped.push(`${key}: ${problem}`);
    if (old?.price && !row.price && (entry as Entry).input_cost_per_token === 0)
      suspect.set(name, 'the price drops to zero');
  });
  if (skipped.length > rows.length * MAX_SKIPPED_SHARE) throw new RefusedUpdate(skipped);
  if (rows.length === 0) throw new RefusedUpdate(["expected Sluice's rows, or the models of LiteLLM's price file"]);
  return rows;
}

function rowOf(key: string, entry: Entry): FactRow | undefined {
  const provider = typeof entry.litellm_provider === 'string' ? (entry.litellm_provider.split('-')[0] ?? '') : '';
  const host = HOSTS.get(provider);
  if (host === undefined || key.includes('*')) return undefined;
  const prefix = [`${provider}/`, `${host}/`].find((start) => key.startsWith(start)) ?? '';
  const model = key.slice(prefix.length);
  const rules = entry.mode === 'chat' || entry.mode === 'responses' ? rulesOf(host, model, entry) : undefined;
  return { hosts: [host], models: [model], rules, price: priceOf(entry), source: key };
}

function rulesOf(host: string, model: string, entry: Entry): FactRow['rules'] {
  const known = BUILT_IN_FACTS.rules(host, model);
  const [input, output] = [entry.max_input_tokens, entry.max_output_tokens];
  // For some models, LiteLLM gives the part of the context window that is left beside the longest response.
  const isInputOnly = Number(input) + Number(output) === known.contextWindow;
  const modalities = MODALITIES.filter(
    (name) => name === 'text' || (entry[MODALITY_FLAGS[name]] ?? known.inputModalities.includes(name)) === true,
  );
  return compact({
    context_window: isInputOnly ? undefined : (input ?? undefined),
    // LiteLLM repeats the context window where it knows no output limit.
    max_output_tokens: output === input ? undefined : (output ?? undefined),
    input_modalities: modalities,
    function_tools: typeof entry.supports_function_calling === 'boolean' ? entry.supports_function_calling : undefined,
  });
}
