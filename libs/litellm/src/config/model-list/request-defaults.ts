import { Reference, isMapping, listOf, textOf, unlessEmpty, type Mapping, type Value } from '../input/values';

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

/**
 * Returns a target's `defaults`. Chat fields are also given under their names in the Responses and Messages dialects.
 */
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
      // A Messages request reaches Claude untranslated, and only the newer Claude models accept this field.
      output_config: typeof effort === 'string' && !isClaude ? { effort } : undefined,
    }),
  };
}

/** Converts a variable's text to a number or a boolean if it is one, because providers expect those JSON types. */
export function typed(value: Value | undefined): Value | undefined {
  if (!(value instanceof Reference)) return value;
  const text = textOf(value);
  if (text === undefined || /^(?:true|false)$/i.test(text)) return text && text.toLowerCase() === 'true';
  return /^-?\d{1,15}(?:\.\d+)?$/.test(text) ? Number(text) : value;
}
