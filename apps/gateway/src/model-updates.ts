// This file is imported on demand, so that the library is loaded only when a source of model facts is configured.
export { ModelUpdates, OverlayLoader, describeOverlay } from '@sluice/model-updates';
