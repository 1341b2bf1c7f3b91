export { ModelUpdates, type UpdateOutcome } from './model-updates';
export { ModelUpdatesModule } from './model-updates.module';
export { describeOverlay, OverlayLoader } from './overlay-loader';
