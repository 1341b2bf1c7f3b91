import { setTimeout as sleep } from 'node:timers/promises';
import { conflict, type GatewayError } from '@sluice/core';
import type { JsonObject } from '@sluice/dialects';
import type { RecordStore } from '@sluice/memory';
import { objectNotFound } from '../endpoints/objects/ownership';
import { MAX_HISTORY_SIZE, historyTooLong } from './history-limits';

/** A response adds two segments, so this allows as many responses as a chain does. */
const MAX_SEGMENTS = 2000;
const READ_BATCH = 32;
const MAX_TRIES = 20;
const RETRY_MS = 50;

/** The items that were added together. They are stored under `key`, one on each line, and never change. */
export interface Segment {
  readonly key: string;
  readonly size: number;
}

export interface ConversationRecord {
  readonly createdAt: number;
  readonly metadata: JsonObject;
  readonly segments: readonly Segment[];
  /** Every segment has been written or renewed since this time. */
  readonly renewedAt: number;
}

/** One tenant's conversation. Methods throw a 404 if it does not exist, or if any part that they need is gone. */
export class Conversation {
  private readonly key: string;

  constructor(
    private readonly store: RecordStore,
    readonly id: string,
  ) {
    this.key = `conversation ${id}`;
  }

  async create(metadata: JsonObject, segments: readonly Segment[]): Promise<ConversationRecord> {
    const record = { createdAt: Date.now(), metadata, segments, renewedAt: Date.now() };
    await this.store.write(this.key, this.checked(JSON.stringify(record)));
    return record;
  }

  async find(): Promise<ConversationRecord> {
    return JSON.parse(await this.text()) as ConversationRecord;
  }

  /** Stores items without adding them to the conversation yet. Returns no segment if there are none. */
  async writeSegment(key: string, lines: string): Promise<Segment[]> {
    if (lines === '') return [];
    await this.store.write(key, this.checked(lines));
    return [{ key, size: Buffer.byteLength(lines) }];
  }

  deleteSegments(segments: readonly Segment[]): Promise<void> {
    return this.store.delete(segments.map(({ key }) => key));
  }

  async append(added: readonly Segment[]): Promise<void> {
    await this.change((record) => {
      checkRoom(record, added);
      return { ...record, segments: [...record.segments, ...added] };
    });
  }

  /** Applies `edit` again if another request has changed the conversation meanwhile, so that no change is lost. */
  async change(edit: (record: ConversationRecord) => ConversationRecord): Promise<ConversationRecord> {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const text = await this.text();
      const record = edit(JSON.parse(text) as ConversationRecord);
      if (await this.store.replace(this.key, text, this.checked(JSON.stringify(record)))) return record;
      await sleep(Math.random() * RETRY_MS);
    }
    throw busy();
  }

  /** Returns the text of each of the record's segments. */
  async read({ segments, renewedAt }: ConversationRecord): Promise<string[]> {
    const now = Date.now();
    const isDue = now - renewedAt >= (this.store.renewAfterMs ?? Infinity);
    const all: string[] = [];
    for (let at = 0; at < segments.length; at += READ_BATCH) {
      const keys = segments.slice(at, at + READ_BATCH).map(({ key }) => key);
      const texts = await this.store.read(keys);
      if (!texts.every((text) => text !== undefined))
        throw objectNotFound('conversation', this.id, undefined, ' Some of its items have expired.');
      // Writing would bring back a segment that another request has just deleted.
      if (isDue) await Promise.all(texts.map((text, i) => this.store.replace(keys[i] as string, text, text)));
      all.push(...texts);
    }
    if (isDue) await this.change((record) => ({ ...record, renewedAt: now }));
    return all;
  }

  /** Puts `replacement` where `old` was, and deletes `old`. */
  async replaceSegment(old: Segment, replacement: readonly Segment[]): Promise<ConversationRecord> {
    const changed = await this.change((record) => {
      const at = record.segments.findIndex(({ key }) => key === old.key);
      if (at === -1) throw busy();
      return { ...record, segments: record.segments.toSpliced(at, 1, ...replacement) };
    });
    await this.deleteSegments([old]);
    return changed;
  }

  async delete(): Promise<void> {
    const { segments } = await this.find();
    await this.store.delete([this.key]);
    await this.deleteSegments(segments);
  }

  private async text(): Promise<string> {
    const [text] = await this.store.read([this.key]);
    if (text === undefined) throw objectNotFound('conversation', this.id);
    return text;
  }

  private checked(text: string): string {
    const { maxSize } = this.store;
    if (Buffer.byteLength(text) > maxSize) throw historyTooLong(`${maxSize} bytes that are added at once`);
    return text;
  }
}

export function sizeOf(segments: readonly Segment[]): number {
  return segments.reduce((sum, { size }) => sum + size, 0);
}

/** Throws unless the conversation can take these segments. */
export function checkRoom({ segments }: ConversationRecord, added: readonly Pick<Segment, 'size'>[]): void {
  if (segments.length + added.length > MAX_SEGMENTS) throw historyTooLong(`${MAX_SEGMENTS} additions`);
  if (added.reduce((sum, { size }) => sum + size, sizeOf(segments)) > MAX_HISTORY_SIZE)
    throw historyTooLong(`${MAX_HISTORY_SIZE} bytes`);
}

/** Returns the JSON of the items in these segments, joined by commas. */
export function itemsIn(texts: readonly string[]): string {
  return texts.join().replaceAll('\n', ',');
}

function busy(): GatewayError {
  return conflict('conversation_busy', 'Other requests are changing this conversation. Try again.');
}
