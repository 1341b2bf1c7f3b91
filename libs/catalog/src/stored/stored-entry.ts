import type { Path } from '@sluice/config';
import type { CatalogSnapshot } from '../snapshot';

/** The section of the config file whose schema each kind of entry has. */
export const SECTIONS = { provider: 'providers', model: 'models', mcp_server: 'mcp_servers' } as const;

export type EntryKind = keyof typeof SECTIONS | 'drain';

export type Fields = Readonly<Record<string, unknown>>;

/** A provider, a model, an MCP server or a drain from the database. */
export interface StoredEntry {
  readonly kind: EntryKind;
  readonly name: string;
  /** The entry as the config file would have it, with its credentials. */
  readonly fields: Fields;
  /** Set if the credentials cannot be decrypted, and says why. */
  readonly unreadable?: string;
}

export interface EntryProblem {
  /** The place within the entry. */
  readonly path: Path;
  readonly text: string;
}

/** The declared catalog together with the stored entries. */
export interface MergedCatalog {
  readonly catalog: CatalogSnapshot;
  /** The problems of stored entries, by `entryKey`. */
  readonly problems: ReadonlyMap<string, readonly EntryProblem[]>;
}

/** Returns what messages call a kind of entry. */
export function nounOf(kind: EntryKind): string {
  return kind === 'mcp_server' ? 'MCP server' : kind;
}

/** Returns a text that identifies an entry, and that messages can use, such as `model "fast"`. */
export function entryKey({ kind, name }: Pick<StoredEntry, 'kind' | 'name'>): string {
  return `${nounOf(kind)} "${name}"`;
}
