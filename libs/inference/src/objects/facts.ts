import type { Price, Usage } from '@sluice/core';
import type { ObjectRow } from '@sluice/usage';
import type { BatchSize } from '../endpoints/objects/batch-file';

/** These are stored as JSON. A field may be added, and none may change its meaning. */
export interface FileFacts {
  readonly purpose: string;
  /** The guardrails that read it. */
  readonly guardrails?: readonly string[];
  /** For a batch's input: the model that its lines name at the provider. */
  readonly batch?: BatchSize & { readonly model: string };
  /** For a batch's results: that batch's id. */
  readonly results_of?: string;
}

/** All that billing needs, so that no later change of the config can lose the bill. */
export interface JobFacts {
  /** As configured, and as the provider knows it. */
  readonly configured_model: string | undefined;
  readonly target: string;
  readonly model: string;
  readonly price: Price | undefined;
  /** What it costs, as a share of that price. */
  readonly factor: number;
  /** The most that each of its requests was expected to use. */
  readonly usage: Usage;
  readonly times: number;
  readonly end_user: string | undefined;
  readonly tags: readonly string[] | undefined;
}

export function factsOf<Facts extends FileFacts | JobFacts>({ facts }: ObjectRow): Facts {
  return JSON.parse(facts ?? '{}') as Facts;
}
