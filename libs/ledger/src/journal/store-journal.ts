import type { LedgerWriter } from '../ledger-writer';
import { Flusher } from './flusher';
import { InProgressRecords } from './in-progress-records';
import { Journal } from './journal';

/**
 * Stores the journal in a folder that no process uses, with the requests that were open when its process died. Returns
 * the number of lines that cannot be stored.
 */
export async function storeJournal(folder: string, writer: LedgerWriter): Promise<number> {
  const journal = new Journal(folder);
  new InProgressRecords(journal).recover();
  const flusher = new Flusher(journal, writer);
  await flusher.flush();
  return flusher.setAside;
}
