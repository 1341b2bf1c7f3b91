import type { Snapshot } from './snapshot';
import { SnapshotStore } from './snapshot-store';

/** Provides the process's settings. Providers, models and guardrails are in the `Catalog`. */
export class ConfigStore extends SnapshotStore<Snapshot> {}
