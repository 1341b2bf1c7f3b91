import { hash } from 'node:crypto';
import {
  KeyRepository,
  TeamRepository,
  hashesOf,
  keySettings,
  teamSettings,
  type KeyRow,
  type QueryRunner,
  type TeamRow,
} from '@sluice/accounts';
import type { Snapshot } from '@sluice/config';
import type { Imported, Settings } from '../accounts/facts';
import type { Source } from './source';
import type { WantedKey } from './wanted';

const PAGE = 2000;

/** A key that an earlier import created. */
export interface ImportedKey {
  readonly id: string;
  readonly imported: Imported;
}

/** Sluice's keys and teams when the import began, for matching them with LiteLLM's. Each row is read again before it is written. */
export class Existing {
  readonly teams = new Map<string, TeamRow>();
  private readonly hashes = new Set<string>();
  /** The previously imported keys, by their hash in LiteLLM. */
  private readonly earlier = new Map<string, ImportedKey>();
  /**
   * The imported keys whose hash is no longer in LiteLLM. They are indexed by creation time and user, which stay the
   * same when a key is regenerated.
   */
  private readonly missingFromSource = new Map<string, ImportedKey[]>();
  /** The names under which this LiteLLM database has been imported. Keys from other databases never count as deleted. */
  private readonly names: Set<string>;

  private constructor(private readonly source: Source) {
    this.names = new Set([source.name]);
  }

  static async read(reader: QueryRunner, source: Source, { access, settings }: Snapshot): Promise<Existing> {
    const existing = new Existing(source);
    for (const key of access.keys) existing.hashes.add(key.hash);
    if (settings.masterKey !== undefined) existing.hashes.add(hash('sha256', settings.masterKey.reveal()));
    const teams = paged('name', (after) => new TeamRepository(reader).list({ includeDeleted: true }, after, PAGE));
    const keys = paged('id', (after) => new KeyRepository(reader).list({ includeRevoked: true }, after, PAGE));
    for await (const row of teams) existing.teams.set(row.name, row);
    for await (const row of keys) existing.indexKey(row);
    return existing;
  }

  /** Pairs keys that LiteLLM has regenerated with their earlier imports, and returns the keys that it has deleted. */
  match(keys: readonly WantedKey[]): ImportedKey[] {
    for (const { token, createdAt, facts } of keys) {
      const candidates = this.missingFromSource.get(JSON.stringify([createdAt, facts.user_id]));
      if (candidates?.length === 1 && !this.earlier.has(token) && !this.has(token))
        this.earlier.set(token, candidates.pop() as ImportedKey);
    }
    return [...this.missingFromSource.values()].flat().filter(({ imported }) => this.names.has(imported.source));
  }

  /** Finds the earlier import of a key, even if either side has given it a new secret since. */
  earlierOf(token: string): ImportedKey | undefined {
    return this.earlier.get(token);
  }

  has(token: string): boolean {
    return this.hashes.has(token);
  }

  private indexKey(row: KeyRow): void {
    for (const digest of hashesOf(row)) this.hashes.add(digest);
    const { imported, user_id } = (keySettings(row) as Settings).litellm ?? {};
    if (imported?.token === undefined) return;
    const earlier = { id: row.id, imported };
    if (this.source.get('keys', imported.token) !== undefined) {
      this.earlier.set(imported.token, earlier);
      // A database that has been restored under another name still has most of its keys.
      this.names.add(imported.source);
    } else {
      const identity = JSON.stringify([row.created_at, user_id]);
      if (this.missingFromSource.get(identity)?.push(earlier) === undefined)
        this.missingFromSource.set(identity, [earlier]);
    }
  }
}

export function isImported(row: TeamRow): boolean {
  return (teamSettings(row) as Settings).litellm?.imported !== undefined;
}

async function* paged<Row>(sortKey: keyof Row, readPage: (after: string) => Promise<Row[]>): AsyncGenerator<Row> {
  for (let after: string | undefined = ''; after !== undefined;) {
    const rows: Row[] = await readPage(after);
    yield* rows;
    after = rows[PAGE - 1]?.[sortKey] as string | undefined;
  }
}
