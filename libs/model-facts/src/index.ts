export { BUILT_IN_FACTS, currentFacts, setOverlay } from './current-facts';
export { LITELLM_RATE_NAMES } from './litellm-rate-names';
export { ModelFacts, type FactPrice, type FactRow, type Overlay } from './model-facts';
