export { BUILT_IN_FACTS, currentFacts, setOverlay } from './current-facts';
export { ModelFacts, type FactPrice, type FactRow, type FactsFile, type Overlay } from './model-facts';
