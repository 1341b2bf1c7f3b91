import type { Price, Usage } from '@sluice/core';
import type { ObjectRow } from './object-row';

/** The size of a batch's input file, from which its cost is estimated. */
export interface BatchSize {
  lines: number;
  input_tokens: number;
  /** The sum of the output caps of the lines that have one. */
  output_tokens: number;
  /** The number of responses that have no output cap. */
  uncapped: number;
}

/** What is known about a file. Facts are stored as JSON, so a field may be added but may not change its meaning. */
export interface FileFacts {
  readonly purpose: string;
  /** The guardrails that scanned the file. */
  readonly guardrails?: readonly string[];
  /** For a batch's input: the model that its lines name at the provider. */
  readonly batch?: BatchSize & { readonly model: string };
  /** For a batch's results: that batch's id. */
  readonly results_of?: string;
}

/** Everything that billing a job needs, so that no later change of the config can lose the bill. */
export interface JobFacts {
  /** The configured model that the client's name matched. `model` is the name that the provider knows. */
  readonly configured_model: string | undefined;
  readonly target: string;
  readonly model: string;
  readonly price: Price | undefined;
  /** What the job costs, as a share of `price`. */
  readonly factor: number;
  /** The most that each of the job's requests was expected to use. `times` is the number of requests. */
  readonly usage: Usage;
  readonly times: number;
  readonly end_user: string | undefined;
  readonly tags: readonly string[] | undefined;
  /** The `chargedTo` of the attempt that started the job. */
  readonly charged_to?: readonly string[];
}

export function factsOf<Facts extends FileFacts | JobFacts>({ facts }: ObjectRow): Facts {
  return JSON.parse(facts ?? '{}') as Facts;
}
