import { Injectable, Logger, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { Configuration, entryKey, type EntryKind } from '@sluice/catalog';
import { DataFolder, Database, repeat } from '@sluice/storage';
import { EntriesRepository, type EntryRow } from './entries.repository';
import type { Entry } from './entry';
import { EntryCodec } from './entry-codec';
import { loadLastSeen, saveLastSeen } from './last-seen';
import { VersionsRepository, type Head } from './versions.repository';

const POLL_MS = 400;
const logger = new Logger('catalog');

/** This replica's copy of the stored providers, models, MCP servers and drains, which it keeps merged into the `Catalog`. */
@Injectable()
export class StoredCatalog implements OnModuleInit, OnModuleDestroy {
  private head: Head | undefined = undefined;
  private rows: readonly EntryRow[] = [];
  private entries = new Map<string, Entry>();
  private lastSync: Promise<unknown> = Promise.resolve();
  private isBehind = true;
  private stop: (() => void) | undefined = undefined;

  constructor(
    private readonly database: Database,
    private readonly folder: DataFolder,
    private readonly configuration: Configuration,
    private readonly codec: EntryCodec,
  ) {}

  async onModuleInit(): Promise<void> {
    if (this.database.isUp) await this.sync().catch(() => undefined);
    if (this.head === undefined) await this.useLastSeen();
    // No other process writes to SQLite.
    this.stop = repeat(POLL_MS, async () => (this.database.kind === 'postgres' || this.isBehind) && this.sync());
    // A reload may bring the key that was missing.
    this.configuration.reloads.subscribe(
      () => this.list().some(({ unreadable }) => unreadable) && this.apply(this.rows),
    );
  }

  onModuleDestroy(): void {
    this.stop?.();
  }

  get version(): number {
    return this.head?.version ?? 0;
  }

  find(kind: EntryKind, name: string): Entry | undefined {
    return this.entries.get(entryKey({ kind, name }));
  }

  list(kind?: EntryKind): Entry[] {
    return [...this.entries.values()].filter((entry) => entry.kind === (kind ?? entry.kind));
  }

  /** Resolves when every change that was made before this call is in effect on this replica. */
  sync(): Promise<void> {
    const done = this.lastSync.then(() => this.catchUp());
    this.lastSync = done.catch(() => undefined);
    return done;
  }

  /** Syncs for a reader, who gets the replica's copy if the database is down. */
  async refresh(): Promise<void> {
    if (this.database.isUp) await this.sync().catch(() => undefined);
  }

  private async catchUp(): Promise<void> {
    this.isBehind = true;
    const head = await new VersionsRepository(this.database).head();
    if (head.version !== this.head?.version || head.time !== this.head.time) {
      const rows = head.version === 0 ? [] : await new EntriesRepository(this.database).at(head.version);
      this.head = head;
      this.apply(rows);
      if (this.database.kind === 'postgres')
        await saveLastSeen(this.folder.path, rows).catch(({ message }: Error) =>
          logger.warn(`The stored catalog could not be copied to the data folder (${message}).`),
        );
    }
    this.isBehind = false;
  }

  private async useLastSeen(): Promise<void> {
    const rows = await loadLastSeen(this.folder.path);
    if (rows === undefined) return this.configuration.useStored(undefined);
    if (rows.length > 0)
      logger.warn('Until the database is back, this replica serves the stored catalog that it last saw.');
    this.apply(rows);
  }

  private apply(rows: readonly EntryRow[]): void {
    const entries = rows.map((row) => this.codec.toEntry(row));
    this.rows = rows;
    this.entries = new Map(entries.map((entry) => [entryKey(entry), entry]));
    this.configuration.useStored(entries);
  }
}
