import { hash } from 'node:crypto';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { DAY_MS, type Account } from '@sluice/core';
import { repeat } from '@sluice/storage';
import { ConversationMemory } from './conversation-memory';
import { HistoryRepository, type HistoryRow } from './history.repository';
import type { RecordStore } from './record-store';

const PRUNE_EVERY_MS = 600_000;
const MAX_ROW_SIZE = 4 * 2 ** 20;

interface Owner {
  readonly ownerId: string;
  readonly accounts: readonly Account[];
}

/** Chooses where a tenant's history is kept, and deletes what has expired in the database. */
@Injectable()
export class HistoryStores implements OnApplicationBootstrap, OnModuleDestroy {
  private stop: (() => void) | undefined = undefined;

  constructor(
    private readonly memory: ConversationMemory,
    private readonly repository: HistoryRepository,
  ) {}

  onApplicationBootstrap(): void {
    this.stop = repeat(PRUNE_EVERY_MS, () => this.repository.deleteExpired());
  }

  onModuleDestroy(): void {
    this.stop?.();
  }

  of({ ownerId, accounts }: Owner): RecordStore {
    const days = accounts.find(({ kind }) => kind === 'team')?.policy.historyDays;
    return days === undefined ? this.memory.recordsOf(ownerId) : this.inDatabase(ownerId, days);
  }

  private inDatabase(tenant: string, days: number): RecordStore {
    const { repository } = this;
    const idOf = (key: string): string => hash('sha256', JSON.stringify([tenant, key]), 'base64url');
    const rowOf = (key: string, content: string): HistoryRow => ({
      id: idOf(key),
      tenant,
      content,
      expires_at: Date.now() + days * DAY_MS,
    });
    return {
      maxSize: MAX_ROW_SIZE,
      renewAfterMs: DAY_MS / 4,
      async read(keys) {
        const ids = keys.map(idOf);
        const found = new Map((await repository.find(ids)).map(({ id, content }) => [id, content]));
        return ids.map((id) => found.get(id));
      },
      async write(key, text) {
        if (Buffer.byteLength(text) <= MAX_ROW_SIZE) await repository.save(rowOf(key, text));
      },
      replace: (key, expected, text) => repository.replace(rowOf(key, text), expected),
      delete: (keys) => repository.delete(keys.map(idOf)),
    };
  }
}
