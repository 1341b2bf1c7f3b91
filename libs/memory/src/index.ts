export { ConversationMemory, type Issuer } from './conversation-memory';
export { MemoryModule } from './memory.module';
export type { RecordStore } from './record-store';
export { HistoryStores } from './history-stores';
