import { open, readFile, rename } from 'node:fs/promises';
import { join } from 'node:path';
import type { EntryRow } from './entries.repository';

const FILE = 'catalog.json';

/** Keeps a copy of the rows in the data folder, for a start while the database is down. Credentials stay encrypted. */
export async function saveLastSeen(folder: string, rows: readonly EntryRow[]): Promise<void> {
  const temporary = join(folder, `${FILE}.new`);
  const file = await open(temporary, 'w', 0o600);
  try {
    await file.writeFile(JSON.stringify(rows));
    await file.sync();
  } finally {
    await file.close();
  }
  await rename(temporary, join(folder, FILE));
}

/** Returns `undefined` if there is no readable copy. */
export function loadLastSeen(folder: string): Promise<EntryRow[] | undefined> {
  return readFile(join(folder, FILE), 'utf8')
    .then((text) => JSON.parse(text) as EntryRow[])
    .catch(() => undefined);
}
