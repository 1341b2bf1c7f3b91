import type { ModelRules } from '@sluice/core';
import { BUILT_IN_FACTS, currentFacts } from '@sluice/model-facts';

/** Returns a model's built-in rules. A target's rules, with the operator's overlay, are in its `Destination`. */
export function rulesFor(providerType: string, model: string): ModelRules {
  return BUILT_IN_FACTS.rules(providerType, model);
}

export function isKnownModel(model: string): boolean {
  return currentFacts().knows(model);
}
