import { Module } from '@nestjs/common';
import { StorageModule } from '@sluice/storage';
import { ConversationMemory } from './conversation-memory';

@Module({ imports: [StorageModule], providers: [ConversationMemory], exports: [ConversationMemory] })
export class MemoryModule {}
