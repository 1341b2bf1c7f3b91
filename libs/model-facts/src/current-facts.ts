import { ModelFacts, type Overlay } from './model-facts';

/** The facts that come with this release. */
export const BUILT_IN_FACTS = new ModelFacts();

let current = BUILT_IN_FACTS;

/** Returns the facts in force. Each update makes a new object, so a cache can tell by identity that it is stale. */
export function currentFacts(): ModelFacts {
  return current;
}

/** Replaces the operator's overlay for the whole process, or removes it. */
export function setOverlay(overlay: Overlay | undefined): void {
  current = overlay === undefined ? BUILT_IN_FACTS : new ModelFacts(overlay);
}
