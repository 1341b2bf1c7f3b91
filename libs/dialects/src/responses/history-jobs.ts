import { PARSE_LIMIT, SCAN_LIMIT } from '../jobs/body-weight';
import { asCompaction, expandCompactions } from './compaction';
import { itemLines, readConversationChange } from './conversation-body';
import { lastInputItems, readFinishedResponse, withHistory } from './history-body';
import { itemPage } from './item-page';

/** The body jobs that history and compaction need. */
export const HISTORY_JOBS = {
  asCompaction: { limit: PARSE_LIMIT, run: asCompaction },
  expandCompactions: { limit: SCAN_LIMIT, run: expandCompactions },
  itemLines: { limit: PARSE_LIMIT, run: itemLines },
  itemPage: { limit: PARSE_LIMIT, run: itemPage },
  lastInputItems: { limit: SCAN_LIMIT, run: lastInputItems },
  readConversationChange: { limit: PARSE_LIMIT, run: readConversationChange },
  readFinishedResponse: { limit: PARSE_LIMIT, run: readFinishedResponse },
  withHistory: { limit: SCAN_LIMIT, run: withHistory },
};
