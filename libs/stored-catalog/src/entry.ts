import type { Fields, StoredEntry } from '@sluice/catalog';

export interface Entry extends StoredEntry {
  /** The version of the catalog that last changed the entry. */
  readonly version: number;
  /** What an adapter keeps beside the entry, such as LiteLLM's ids. It is versioned, and neither validated nor shown. */
  readonly annotations?: Fields;
}
