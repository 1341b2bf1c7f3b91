import { constants, copyFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '@sluice/config';
import { Database } from '../database';
import { MIGRATIONS } from '../migrations/migrations';
import { SourceRepository } from './source.repository';
import type { Receipt } from './target.repository';
import { MoveError } from './values';

const TIMEOUT_MS = 10 * 60_000;

export interface WorkingCopy {
  readonly source: SourceRepository;
  readonly identity: Omit<Receipt, 'digest'>;
  /** The number of requests that only the journal had. */
  readonly journalled: number;
}

/** Adds the requests in the data folder's journals to `database`. It may write only in `workFolder`. */
export type StoreJournals = (database: Database, workFolder: string) => Promise<void>;

/**
 * Copies the embedded database to `folder`, and brings the copy up to date. SQLite never opens the original, since even
 * a reader may checkpoint its write-ahead log or rewrite the log's index.
 */
export async function makeWorkingCopy(
  settings: Settings,
  folder: string,
  storeJournals: StoreJournals,
): Promise<WorkingCopy> {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { mode: 0o700 });
  for (const name of ['sluice.db', 'sluice.db-wal', 'sluice.db-journal']) {
    const original = join(settings.dataDir, name);
    if (existsSync(original)) copyFileSync(original, join(folder, name), constants.COPYFILE_FICLONE);
  }
  const source = new SourceRepository(join(folder, 'sluice.db'));
  if (source.version() > MIGRATIONS.length)
    throw new MoveError(
      `The embedded database has schema ${source.version()}, and this release knows ${MIGRATIONS.length}. Move it with the newer release.`,
    );
  const before = { source_created_at: source.createdAt(), last_use: source.lastUse() };
  const stored = source.count('requests');
  const database = await Database.open({
    postgres: undefined,
    settings: { ...settings, dataDir: folder, databaseTimeout: TIMEOUT_MS },
  });
  try {
    if (!database.isUp) throw new MoveError('The copy of the embedded database could not be upgraded in time.');
    await storeJournals(database, folder);
  } finally {
    await database.onApplicationShutdown();
  }
  const identity = { ...before, last_use_with_journal: source.lastUse(), requests: source.count('requests') };
  return { source, identity, journalled: identity.requests - stored };
}
