import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { DAY_MS } from '@sluice/core';
import { DataFolder, Database, sql } from '@sluice/storage';

/** A replica stores its journal every second, so a backlog older than this is not the usual one. */
const BEHIND_MS = 5000;
/** A replica that has not reported for this long is gone or cut off, and there is no use in waiting for it. */
const SILENT_MS = 15_000;

export interface OtherReplicas {
  /** The database has all that they answered before this time. It is absent if there are no others. */
  readonly storedUntil: number | undefined;
  /** One of them is working through a backlog. */
  readonly isBehind: boolean;
  /** The same as `storedUntil` for only those that are running. It is infinite if there are none. */
  readonly runningStoredUntil: number;
}

/** Lets replicas tell each other, through PostgreSQL, how far their journals have been stored. */
@Injectable()
export class ReplicaBacklogs {
  /** Absent with SQLite, which has only one replica. */
  private readonly id: string | undefined;
  private hasPruned = false;
  private published: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly database: Database,
    folder: DataFolder,
  ) {
    this.id = database.kind === 'postgres' ? idOfFolder(folder.path) : undefined;
  }

  /** `backlogSince` is the time of the oldest line that this replica has yet to store, or else infinite. */
  async publish(backlogSince: number): Promise<void> {
    const { id } = this;
    if (id === undefined || !this.database.isUp) return;
    const now = Date.now();
    const written = this.database.use(async (session) => {
      if (!this.hasPruned) await session.run(sql`delete from sluice.replicas where seen_at < ${now - DAY_MS}`);
      this.hasPruned = true;
      await session.run(sql`insert into sluice.replicas values (${id}, ${now}, ${Math.floor(Math.min(backlogSince, now))})
        on conflict (id) do update set seen_at = excluded.seen_at, stored_until = excluded.stored_until`);
    });
    this.published = written.catch(() => undefined);
    await written;
  }

  /** For a replica that stops with nothing left to store. */
  async withdraw(): Promise<void> {
    const { id } = this;
    await this.published;
    if (id !== undefined && this.database.isUp)
      await this.database.use((session) => session.run(sql`delete from sluice.replicas where id = ${id}`));
  }

  /** A replica that went away without storing its journal counts for a day. */
  async others(): Promise<OtherReplicas> {
    if (this.id === undefined) return { storedUntil: undefined, isBehind: false, runningStoredUntil: Infinity };
    const now = Date.now();
    const rows = await this.database.rows<{ seen_at: number; stored_until: number }>(
      sql`select seen_at, stored_until from sluice.replicas where id <> ${this.id} and seen_at >= ${now - DAY_MS}`,
    );
    const running = rows.filter(({ seen_at }) => now - seen_at < SILENT_MS);
    return {
      storedUntil: rows.length === 0 ? undefined : Math.min(...rows.map(({ stored_until }) => stored_until)),
      isBehind: running.some(({ seen_at, stored_until }) => seen_at - stored_until > BEHIND_MS),
      runningStoredUntil: Math.min(...running.map(({ stored_until }) => stored_until)),
    };
  }
}

/** The id is kept beside the journal, so that the next process on this folder takes over its backlog. */
function idOfFolder(folder: string): string {
  const file = join(folder, 'replica-id');
  const fresh = randomUUID();
  try {
    const kept = existsSync(file) ? readFileSync(file, 'utf8') : '';
    if (/^[\da-f-]{36}$/.test(kept)) return kept;
    writeFileSync(file, fresh, { mode: 0o600 });
  } catch {
    // The journal meets the same fault in the folder, and reports it.
  }
  return fresh;
}
