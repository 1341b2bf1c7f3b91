import type { Endpoint } from '@sluice/core';
import type { LedgerEntry } from '@sluice/ledger';
import type { Key } from '../key-finder';
import type { TeamLabel } from '../team-finder';
import { aliasOf } from '../views';

/** LiteLLM's names for the endpoints. Any other endpoint keeps Sluice's name. */
const CALL_TYPES: Readonly<Partial<Record<Endpoint, string>>> = {
  chat: 'acompletion',
  completions: 'atext_completion',
  embeddings: 'aembedding',
  responses: 'aresponses',
  messages: 'anthropic_messages',
  moderations: 'amoderation',
  rerank: 'arerank',
  images: 'aimage_generation',
  speech: 'aspeech',
  transcriptions: 'atranscription',
};

/**
 * Converts a request to a row of LiteLLM's spend logs. Prompts and responses need a higher role, and are only in the
 * admin API.
 */
export function toSpendRow(
  entry: LedgerEntry,
  key: Key | undefined,
  team: TeamLabel | undefined,
  user: string | undefined,
): object {
  const later = (ms: number): string => new Date(Date.parse(entry.time) + ms).toISOString();
  const [input, output] = [entry.input_tokens ?? 0, entry.output_tokens ?? 0];
  const api_key = key?.token ?? entry.key_id;
  const attempt = entry.attempts.at(-1);
  const hasFailed = entry.outcome === 'error';
  return {
    request_id: entry.id,
    call_type: CALL_TYPES[entry.endpoint as Endpoint] ?? entry.endpoint,
    api_key,
    spend: entry.cost_usd ?? 0,
    total_tokens: input + output,
    prompt_tokens: input,
    completion_tokens: output,
    startTime: entry.time,
    endTime: later(entry.duration_ms),
    completionStartTime: later(entry.first_token_ms ?? entry.duration_ms),
    request_duration_ms: Math.round(entry.duration_ms),
    model: attempt?.model ?? entry.model,
    model_group: entry.model,
    custom_llm_provider: attempt?.provider ?? '',
    api_base: '',
    user: user ?? '',
    team_id: team?.team_id ?? '',
    end_user: entry.end_user ?? '',
    cache_hit: entry.cache === 'hit' ? 'True' : 'False',
    request_tags: entry.tags,
    status: hasFailed ? 'failure' : 'success',
    metadata: {
      user_api_key: api_key,
      user_api_key_alias: aliasOf(key),
      user_api_key_user_id: user ?? null,
      user_api_key_team_id: team?.team_id ?? null,
      user_api_key_team_alias: team?.team_alias ?? null,
      ...(hasFailed && {
        error_information: { error_code: `${entry.status}`, error_class: entry.error_code, error_message: entry.error },
      }),
    },
    messages: {},
    response: {},
  };
}
