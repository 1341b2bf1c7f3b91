import type { ModelRules } from '@sluice/core';

/** The request header that lists fields which are sent even if the model's rules say that it refuses them. */
export const ALLOW_FIELDS_HEADER = 'x-sluice-allow-fields';

const SAMPLING = /^(?:temperature|top_[pk]|(?:frequency|presence)_penalty|logit_bias|(?:top_)?logprobs)$/;

/** Returns the rules under which the named fields reach the provider. */
export function allowingFields(rules: ModelRules, header: string): ModelRules {
  const names = header.split(',').map((name) => name.trim());
  return {
    ...rules,
    droppedFields: rules.droppedFields.filter((name) => !names.includes(name)),
    sampling: names.some((name) => SAMPLING.test(name)) ? 'all' : rules.sampling,
    stopSequences: rules.stopSequences || names.includes('stop'),
    reasoning: rules.reasoning === 'none' && names.includes('reasoning_effort') ? 'effort' : rules.reasoning,
  };
}
