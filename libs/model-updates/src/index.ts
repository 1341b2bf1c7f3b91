export { ModelUpdates, type UpdateOutcome } from './model-updates';
export { describeOverlay, OverlayLoader } from './overlay-loader';
