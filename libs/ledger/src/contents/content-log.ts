import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { Database, DatabaseError, repeat } from '@sluice/storage';
import { ContentsRepository, type Content, type NewContent } from './contents.repository';
import type { Excerpt } from './excerpt';

const WRITE_MS = 1000;
/** The most characters that may wait for the database, and the most in one statement. */
const MAX_WAITING = 16 * 2 ** 20;
const MAX_BATCH = 2 ** 20;
const ENTRY_OVERHEAD = 200;

/**
 * Stores prompts and responses. Content never enters the journal, so it cannot hold up a request, but a crash or a long
 * outage loses some.
 */
@Injectable()
export class ContentLog implements BeforeApplicationShutdown {
  readonly outcomes = { stored: 0, dropped: 0 };
  private readonly waiting: NewContent[] = [];
  private waitingSize = 0;
  private writing: Promise<unknown> = Promise.resolve();
  private stop: (() => void) | undefined = undefined;

  constructor(
    private readonly database: Database,
    private readonly repository: ContentsRepository,
    private readonly config: ConfigStore,
  ) {}

  add(
    id: string,
    team: string,
    prompt: Excerpt | undefined,
    response: Excerpt | undefined,
    isExported: boolean,
    messages: readonly (string | null)[] = [],
  ): void {
    const cuts = { prompt_cut: Number(prompt?.isCut ?? false), answer_cut: Number(response?.isCut ?? false) };
    const provider_messages = messages.some((message) => message !== null) ? JSON.stringify(messages) : null;
    const texts = { prompt: prompt?.text ?? null, answer: response?.text ?? null, provider_messages };
    const content = { id, team, ...texts, ...cuts, isExported };
    if (this.waitingSize > MAX_WAITING) return void this.outcomes.dropped++;
    this.waiting.push(content);
    this.waitingSize += sizeOf(content);
    this.stop ??= repeat(WRITE_MS, () => this.write());
  }

  async of(id: string): Promise<Content | undefined> {
    await this.write();
    return this.repository.find(id, Math.max(Date.now() - this.config.current.settings.contentRetention, 0));
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stop?.();
    await this.write().catch(() => undefined);
  }

  private write(): Promise<void> {
    const written = this.writing.then(async () => {
      for (let left = this.waiting.length; left > 0 && this.database.isUp;) left -= await this.writeBatch();
    });
    this.writing = written.catch(() => undefined);
    return written;
  }

  /** Returns the number of entries that left the queue. */
  private async writeBatch(): Promise<number> {
    let size = 0;
    const full = this.waiting.findIndex((content) => (size += sizeOf(content)) > MAX_BATCH);
    const batch = this.waiting.slice(0, full === -1 ? undefined : full + 1);
    try {
      await this.repository.insert(batch);
      this.outcomes.stored += batch.length;
    } catch (error) {
      if (!(error instanceof DatabaseError) || error.fault !== 'data') throw error;
      this.outcomes.dropped += batch.length;
    }
    this.waiting.splice(0, batch.length);
    this.waitingSize -= size;
    return batch.length;
  }
}

function sizeOf({ prompt, answer, provider_messages }: Content): number {
  return (prompt?.length ?? 0) + (answer?.length ?? 0) + (provider_messages?.length ?? 0) + ENTRY_OVERHEAD;
}
