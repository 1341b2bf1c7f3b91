import { Reference, isMapping, listOf, textOf, unlessEmpty, type Mapping, type Value } from './values';

/** The endpoint whose fields a deployment of each `mode` sets. */
const ENDPOINTS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    embedding: 'embeddings',
    completion: 'completions',
    moderation: 'moderations',
    moderations: 'moderations',
    rerank: 'rerank',
    image_generation: 'images',
    audio_speech: 'speech',
  }),
);

export function isConversation(mode: string): boolean {
  return !ENDPOINTS.has(mode) && mode !== 'audio_transcription';
}

/** A target's `defaults`. A chat's fields are also given under the names that the other two dialects have for them. */
export function requestDefaults(given: Mapping, mode: string, isClaude: boolean): Mapping | undefined {
  const fields = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, typed(value)]));
  if (unlessEmpty(fields) === undefined) return undefined;
  const endpoint = ENDPOINTS.get(mode);
  if (endpoint !== undefined) return { [endpoint]: fields };
  const { temperature, top_p, top_k, thinking, reasoning_effort: effort, stop, service_tier } = fields;
  const cap = fields.max_completion_tokens ?? fields.max_tokens;
  return {
    chat: fields,
    responses: unlessEmpty({
      temperature,
      top_p,
      service_tier,
      store: fields.store,
      user: fields.user,
      safety_identifier: fields.safety_identifier,
      prompt_cache_retention: fields.prompt_cache_retention,
      max_output_tokens: cap,
      reasoning: effort === undefined || isMapping(effort) ? effort : { effort },
    }),
    messages: unlessEmpty({
      temperature,
      top_p,
      top_k,
      thinking,
      stop_sequences: stop === undefined ? undefined : listOf(stop),
      // Claude gets these bytes as they are, and only its newer models know the field.
      output_config: typeof effort === 'string' && !isClaude ? { effort } : undefined,
    }),
  };
}

/** A variable holds only text, and a provider wants its numbers as numbers. */
export function typed(value: Value | undefined): Value | undefined {
  if (!(value instanceof Reference)) return value;
  const text = textOf(value);
  if (text === undefined || /^(?:true|false)$/i.test(text)) return text && text.toLowerCase() === 'true';
  return /^-?\d{1,15}(?:\.\d+)?$/.test(text) ? Number(text) : value;
}
