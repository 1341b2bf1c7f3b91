import type { GuardrailOf } from '@sluice/catalog';
import { GatewayError } from '@sluice/core';
import { isObject, objectsOf } from '@sluice/dialects';
import {
  ExternalGuardrailError,
  toCategories,
  type Moderate,
  type Submission,
  type Verdict,
} from './external-guardrail';

/** The most characters in one input, which keeps it inside a moderation model's context window. */
const INPUT_LENGTH = 16_000;
/** The number of characters that consecutive inputs share. */
const OVERLAP = 200;

export async function askModeration(
  config: GuardrailOf<'moderation'>,
  { texts }: Submission,
  moderate: Moderate,
): Promise<Verdict> {
  const all = texts.map(({ text }) => text).join('\n\n');
  const inputs: string[] = [];
  for (let at = 0; at === 0 || at + OVERLAP < all.length; at += INPUT_LENGTH - OVERLAP)
    inputs.push(all.slice(at, at + INPUT_LENGTH).toWellFormed());
  const response = await moderate(config.model, inputs, config.timeout).catch((error: unknown) => {
    const failure = GatewayError.from(error);
    throw new ExternalGuardrailError(failure.code, isOutage(failure));
  });
  const results = objectsOf(isObject(response) && response.results);
  // Not every vendor sums its categories up in `flagged`.
  if (
    results.length !== inputs.length ||
    !results.every(({ flagged, categories }) => typeof flagged === 'boolean' || isObject(categories))
  )
    throw new ExternalGuardrailError('invalid_answer');
  const hit = results.flatMap(({ categories }) =>
    Object.entries(isObject(categories) ? categories : {}).flatMap(([name, isHit]) => (isHit === true ? name : [])),
  );
  const wanted = hit.filter((name) => config.categories?.includes(name) ?? true);
  const isFlagged = wanted.length > 0 || (config.categories === undefined && results.some(({ flagged }) => flagged));
  return { categories: isFlagged ? toCategories(wanted) : [] };
}

function isOutage({ kind, code }: GatewayError): boolean {
  if (kind === 'gateway') return code === 'no_healthy_target';
  return kind !== 'request' && kind !== 'context_overflow' && kind !== 'content_filter';
}
