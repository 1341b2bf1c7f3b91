import { teamNameOf, type CostEntry, type GuardrailResult, type Outcome, type SkippedTarget } from '@sluice/core';
import { detailsOf, tagsOf, type LedgerRow } from './row';

/** One call to a provider. It has tokens and a cost of its own only when the request made several. */
export interface AttemptEntry {
  provider: string;
  model: string;
  outcome: string;
  status: number | null;
  duration_ms: number;
  error_code?: string;
  provider_request_id?: string;
  input_tokens?: number;
  cache_read_tokens?: number;
  cache_write_tokens?: number;
  output_tokens?: number;
  reasoning_tokens?: number;
  usage_estimated?: boolean;
  cost_usd?: number | null;
  price_version?: string;
  partial_cost_usd?: number;
  cost_lines?: CostEntry[];
}

/** A row as the admin API and the export show it. */
export interface LedgerEntry extends Omit<
  LedgerRow,
  | 'time'
  | 'tags'
  | 'stream'
  | 'outcome'
  | 'estimated'
  | 'cost'
  | 'unpriced'
  | 'attempts'
  | 'cache'
  | 'saved'
  | 'details'
> {
  time: string;
  tags: string[];
  stream: boolean;
  outcome: Outcome;
  usage_estimated: boolean;
  cost_usd: number | null;
  unpriced: boolean;
  attempts: AttemptEntry[];
  usage_unmeasured: boolean;
  units: Record<string, number> | null;
  service_tier: string | null;
  unpriced_items: string[];
  cache: 'hit' | 'miss' | null;
  cache_similarity: number | null;
  saved_usd: number | null;
  saved_tokens: number | null;
  guardrails: GuardrailResult[];
  parent_id: string | null;
  object_id: string | null;
  skipped: SkippedTarget[];
  dropped: string[];
  token_cap: number | null;
}

/** It names its fields, so that a column which a later release adds is not shown by this one. */
export function toEntry(row: LedgerRow): LedgerEntry {
  const details = detailsOf(row);
  return {
    id: row.id,
    time: new Date(row.time).toISOString(),
    key_id: row.key_id,
    team: row.team && teamNameOf(row.team),
    end_user: row.end_user,
    tags: tagsOf(row),
    client_request_id: row.client_request_id,
    endpoint: row.endpoint,
    model: row.model,
    model_pattern: row.model_pattern,
    stream: row.stream === 1,
    status: row.status,
    outcome: row.outcome,
    error_code: row.error_code,
    error: row.error,
    duration_ms: row.duration_ms,
    first_token_ms: row.first_token_ms,
    overhead_ms: row.overhead_ms,
    input_tokens: row.input_tokens,
    cache_read_tokens: row.cache_read_tokens,
    cache_write_tokens: row.cache_write_tokens,
    output_tokens: row.output_tokens,
    reasoning_tokens: row.reasoning_tokens,
    usage_estimated: row.estimated === 1,
    cost_usd: row.cost === null ? null : row.cost / 1e9,
    unpriced: row.unpriced === 1,
    price_version: row.price_version,
    attempts: JSON.parse(row.attempts) as AttemptEntry[],
    usage_unmeasured: details.usage_unmeasured ?? false,
    units: details.units ?? null,
    service_tier: details.service_tier ?? null,
    unpriced_items: details.unpriced_items ?? [],
    cache: (row.cache ?? null) as LedgerEntry['cache'],
    cache_similarity: details.cache_similarity ?? null,
    saved_usd: typeof row.saved === 'number' ? row.saved / 1e9 : null,
    saved_tokens: details.saved_tokens ?? null,
    guardrails: details.guardrails ?? [],
    parent_id: details.parent_id ?? null,
    object_id: details.object?.id ?? null,
    skipped: details.skipped ?? [],
    dropped: details.dropped ?? [],
    token_cap: details.token_cap ?? null,
  };
}
