import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { DAY_MS } from '@sluice/core';
import { DataFolder, Database } from '@sluice/storage';
import { ReplicasRepository } from './replicas.repository';

/** A replica flushes its journal at least every three seconds, so an older backlog means that it has fallen behind. */
const BEHIND_MS = 5000;
/** A replica that has not reported for this long is gone or cut off, so reports do not wait for it. */
const SILENT_MS = 15_000;

const ID_FILE = 'replica-id';

export interface OtherReplicas {
  /** The database has every request that other replicas finished before this time. Absent if there are none. */
  readonly storedUntil: number | undefined;
  /** True if a running replica is working through a backlog. */
  readonly isBehind: boolean;
  /** `storedUntil` for only the replicas that are running. Infinite if there are none. */
  readonly runningStoredUntil: number;
}

/** Lets replicas tell each other, through PostgreSQL, how far their journals have been stored. */
@Injectable()
export class ReplicaBacklogs {
  /** This replica's id. Absent with SQLite, which has only one replica. */
  private readonly id: string | undefined;
  /** The ids of the former workers whose journals this replica has taken over. */
  private readonly adopted: readonly string[];
  private hasPruned = false;
  private published: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly database: Database,
    private readonly repository: ReplicasRepository,
    folder: DataFolder,
  ) {
    this.id = database.kind === 'postgres' ? idOfFolder(folder.path) : undefined;
    this.adopted = folder.formerWorkers.flatMap((former) => keptId(former) ?? []);
  }

  /** `backlogSince` is the time of the oldest line that this replica has yet to store, or else infinite. */
  async publish(backlogSince: number): Promise<void> {
    const { id } = this;
    if (id === undefined || !this.database.isUp) return;
    const now = Date.now();
    const row = { seen_at: now, stored_until: Math.floor(Math.min(backlogSince, now)) };
    const written = this.repository.save(id, row, this.hasPruned ? undefined : now - DAY_MS);
    this.published = written.catch(() => undefined);
    await written;
    // This replica's row now covers their backlogs.
    if (!this.hasPruned) for (const former of this.adopted) await this.repository.delete(former);
    this.hasPruned = true;
  }

  /** Removes this replica from the list. Call it when the replica stops with nothing left to store. */
  async withdraw(): Promise<void> {
    const { id } = this;
    await this.published;
    if (id !== undefined && this.database.isUp) await this.repository.delete(id);
  }

  /** Returns the progress of the other replicas. A replica that left without flushing its journal counts for a day. */
  async others(): Promise<OtherReplicas> {
    if (this.id === undefined) return { storedUntil: undefined, isBehind: false, runningStoredUntil: Infinity };
    const now = Date.now();
    const rows = await this.repository.othersSeenSince(this.id, now - DAY_MS);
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
  const kept = keptId(folder);
  if (kept !== undefined) return kept;
  const fresh = randomUUID();
  try {
    writeFileSync(join(folder, ID_FILE), fresh, { mode: 0o600 });
  } catch {
    // The journal will hit the same error in this folder, and report it.
  }
  return fresh;
}

function keptId(folder: string): string | undefined {
  try {
    return /^[\da-f-]{36}$/.exec(readFileSync(join(folder, ID_FILE), 'utf8'))?.[0];
  } catch {
    return undefined;
  }
}
