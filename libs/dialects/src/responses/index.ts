export { COMPACTION_PREFIX } from './compaction';
export type { ConversationChange } from './conversation-body';
export { EXPANSION_FIELD, type FinishedResponse } from './history-body';
export type { HistoryFacts } from './history-facts';
export type { ItemQuery } from './item-page';
export { GATEWAY_ID_MARKER, previousResponseNotFound } from './references';
export { deletedItemKey, itemKey } from './repair-responses';
export { scanCompactRequest } from './responses-request';
