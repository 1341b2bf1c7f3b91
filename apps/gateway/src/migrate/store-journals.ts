import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ConfigStore, Snapshot } from '@sluice/config';
import { ChunksRepository, DeliveriesRepository, Outbox, S3Export } from '@sluice/exports';
import { LedgerWriter, storeJournal } from '@sluice/ledger';
import { storeCreatedObjects } from '@sluice/provider-objects';
import type { Database } from '@sluice/storage';

/**
 * Stores copies of the data folder's journals in `database`, as a start of the gateway would, and returns the number of
 * lines that cannot be stored. A gateway that later finds the originals skips their requests by id.
 */
export async function storeJournals(snapshot: Snapshot, database: Database, workFolder: string): Promise<number> {
  const config = { current: snapshot } as ConfigStore;
  const outbox = new Outbox(database, new DeliveriesRepository(database), config);
  const writer = new LedgerWriter(database, outbox, new S3Export(database, new ChunksRepository(database), config));
  storeCreatedObjects(writer);
  let refused = 0;
  for (const [i, journal] of journalsIn(snapshot.settings.dataDir).entries()) {
    const copy = join(workFolder, `journal-${i}`);
    cpSync(journal, copy, { recursive: true, dereference: true });
    refused += await storeJournal(copy, writer);
  }
  return refused;
}

export function journalsIn(dataDir: string): string[] {
  const workers = join(dataDir, 'workers');
  const folders = [dataDir, ...(existsSync(workers) ? readdirSync(workers) : []).map((name) => join(workers, name))];
  return folders.map((folder) => join(folder, 'journal')).filter(existsSync);
}
