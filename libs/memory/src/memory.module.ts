import { Module } from '@nestjs/common';
import { StorageModule } from '@sluice/storage';
import { ConversationMemory } from './conversation-memory';
import { HistoryStores } from './history-stores';
import { HistoryRepository } from './history.repository';

@Module({
  imports: [StorageModule],
  providers: [ConversationMemory, HistoryRepository, HistoryStores],
  exports: [ConversationMemory, HistoryStores],
})
export class MemoryModule {}
