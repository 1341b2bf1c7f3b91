import { hash } from 'node:crypto';
import { keySettings, teamSettings, type KeyRow, type TeamRow } from '@sluice/auth';
import type { Snapshot } from '@sluice/config';
import { Sql, sql } from '@sluice/storage';
import type { Imported, Settings } from '../accounts/facts';
import type { Source } from './source';
import type { Reader } from './target';
import type { WantedKey } from './wanted';

const PAGE = 2000;

/** A key that an earlier import made. */
export interface Earlier {
  readonly id: string;
  readonly imported: Imported;
}

/** What Sluice had when the import began. It tells which row is whose, and each row is read again when it is written. */
export class Existing {
  readonly teams = new Map<string, TeamRow>();
  private readonly hashes = new Set<string>();
  /** By their hash in LiteLLM. */
  private readonly earlier = new Map<string, Earlier>();
  /** Those that LiteLLM no longer has, by what a new secret leaves unchanged. */
  private readonly vanished = new Map<string, Earlier[]>();
  private hasOverlap = false;

  private constructor(private readonly source: Source) {}

  static async read(reader: Reader, source: Source, { access, settings }: Snapshot): Promise<Existing> {
    const existing = new Existing(source);
    for (const key of access.keys) existing.hashes.add(key.hash);
    if (settings.masterKey !== undefined) existing.hashes.add(hash('sha256', settings.masterKey.reveal()));
    for await (const row of paged<TeamRow>(reader, 'teams', 'name')) existing.teams.set(row.name, row);
    for await (const row of paged<KeyRow>(reader, 'keys', 'id')) existing.learn(row);
    return existing;
  }

  /** The same key, even if either side has given it a new secret since. */
  claim({ token, createdAt, facts }: WantedKey): Earlier | undefined {
    const candidates = this.vanished.get(JSON.stringify([createdAt, facts.user_id]));
    return this.earlier.get(token) ?? (candidates?.length === 1 && !this.has(token) ? candidates.pop() : undefined);
  }

  has(token: string): boolean {
    return this.hashes.has(token);
  }

  /** Ask when all have been claimed. Keys from another installation are not this one's to have deleted. */
  deleted(): Earlier[] {
    return [...this.vanished.values()]
      .flat()
      .filter(({ imported }) => this.hasOverlap || imported.source === this.source.name);
  }

  private learn(row: KeyRow): void {
    this.hashes.add(row.hash).add(row.previous_hash ?? row.hash);
    const { imported, user_id } = (keySettings(row) as Settings).litellm ?? {};
    if (imported?.token === undefined) return;
    const earlier = { id: row.id, imported };
    if (this.source.get('keys', imported.token) !== undefined) {
      this.earlier.set(imported.token, earlier);
      // A database that has been restored under another name still has most of its keys.
      this.hasOverlap ||= imported.source !== this.source.name;
    } else {
      const mark = JSON.stringify([row.created_at, user_id]);
      if (this.vanished.get(mark)?.push(earlier) === undefined) this.vanished.set(mark, [earlier]);
    }
  }
}

export function isImported(row: TeamRow): boolean {
  return (teamSettings(row) as Settings).litellm?.imported !== undefined;
}

async function* paged<Row>(reader: Reader, table: string, column: keyof Row & string): AsyncGenerator<Row> {
  const [from, by] = [new Sql(`sluice.${table}`), new Sql(column)];
  for (let after: string | undefined = ''; after !== undefined;) {
    const rows: Row[] = await reader.rows<Row>(
      sql`select * from ${from} where ${by} > ${after} order by ${by} limit ${PAGE}`,
    );
    yield* rows;
    after = rows[PAGE - 1]?.[column] as string | undefined;
  }
}
