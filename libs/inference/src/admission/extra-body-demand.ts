import { countOf, objectOf, textOf } from '@sluice/dialects';
import type { Target } from '@sluice/routing';

/** The fields of a target's `extra_body` that affect what a request can cost. */
export interface ExtraDemand {
  /** The operator's cap on each choice, for requests that have none. */
  readonly cap: number;
  /** How many responses Gemini makes for each one that the client asks for. */
  readonly candidates: number;
  readonly serviceTier: string | undefined;
}

const NONE: ExtraDemand = { cap: Infinity, candidates: 1, serviceTier: undefined };

export function extraDemandOf({ config: { extraBody } }: Target): ExtraDemand {
  if (extraBody === undefined) return NONE;
  const gemini = objectOf(extraBody.generationConfig ?? extraBody.generation_config);
  const caps = [
    ...['max_tokens', 'max_completion_tokens', 'max_output_tokens'].map((name) => extraBody[name]),
    gemini.maxOutputTokens ?? gemini.max_output_tokens,
    objectOf(extraBody.inferenceConfig).maxTokens,
  ];
  return {
    cap: Math.min(...caps.map((cap) => countOf(cap) || Infinity)),
    candidates: countOf(gemini.candidateCount ?? gemini.candidate_count) || 1,
    serviceTier: textOf(extraBody.service_tier) || undefined,
  };
}
