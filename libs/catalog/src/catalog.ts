import { SnapshotStore } from '@sluice/config';
import type { CatalogSnapshot } from './snapshot';

/** Provides the providers, models and guardrails. The process's settings are in the `ConfigStore`. */
export class Catalog extends SnapshotStore<CatalogSnapshot> {}
