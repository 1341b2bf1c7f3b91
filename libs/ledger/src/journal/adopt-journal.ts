import { ConfigError } from '@sluice/config';
import { InProgressRecords } from './in-progress-records';
import { Journal } from './journal';

/**
 * Moves the journal that another process left in `folder` into `journal`, with the requests that were open when that
 * process died. Each file is renamed, so a crash leaves it in one journal or the other.
 */
export function adoptJournal(journal: Journal, folder: string): void {
  try {
    const left = new Journal(folder);
    new InProgressRecords(left).recover();
    left.closeSegment();
    if (left.failure !== undefined) throw new Error(left.failure);
    for (const segment of left.segments) journal.adopt(segment);
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    throw new ConfigError([
      `SLUICE_DATA_DIR: cannot move the journal of a former worker from ${folder} to ${journal.folder} (${(error as Error).message}).`,
    ]);
  }
}
