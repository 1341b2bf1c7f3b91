import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { batchPerTick, teamNameOf } from '@sluice/core';
import { Database, DatabaseError, join, repeat, sql } from '@sluice/storage';
import { BehaviorSubject } from 'rxjs';
import { DeclaredTeams } from './declared-teams';
import { KeyCache, type CachedKey } from './key-cache';
import { hashesOf } from './old-secrets';
import { teamIdOf, toTeam, type KeyRow, type Team, type TeamRow } from './stored';

const POLL_MS = 500;
/** However many unknown keys arrive, they cause one look for changes in this time. */
const MIN_SYNC_GAP_MS = 50;
const PAGE = 2000;
/** Keys in one query. The smallest cache must hold them all until their requests have seen them. */
const BATCH = 25;
/** So many of the latest changes are kept without being asked for, so that their keys work through an outage. */
const PRELOADED = 10_000;

/** This replica's view of the stored keys and teams. Each change has a revision, and it follows them in order. */
@Injectable()
export class Directory implements OnModuleInit, OnModuleDestroy {
  /** Rises whenever a team may have changed. */
  generation = 0;
  /** Emits at once, and whenever the config or the ids of its teams have changed. */
  readonly declarations = new BehaviorSubject<void>(undefined);
  private readonly declared: DeclaredTeams;
  private storedTeams = new Map<string, Team>();
  /** Names that are known to have belonged to more than one team, or to a deleted one. */
  private readonly reusedNames = new Set<string>();
  private keys: KeyCache;
  private revision = 0;
  private isCaughtUp = false;
  private lastSync: Promise<unknown> = Promise.resolve();
  private nextSync: Promise<void> | undefined = undefined;
  private syncedAt = -Infinity;
  private readonly fetching = new Map<string, Promise<void>>();
  private readonly fetchWithOthers = batchPerTick<string>(BATCH, (hashes) => this.read(hashes));
  private stop: (() => void) | undefined = undefined;

  constructor(
    private readonly database: Database,
    private readonly config: ConfigStore,
  ) {
    this.keys = new KeyCache(config.current.settings.keyCacheSize);
    this.declared = new DeclaredTeams(database);
    config.snapshots.subscribe(({ access }) => {
      this.declared.declare(access.teams);
      this.announce();
    });
  }

  async onModuleInit(): Promise<void> {
    if (this.database.isUp) await this.sync().catch(() => undefined);
    this.stop = repeat(POLL_MS, () => (this.mayBeBehind ? this.sync() : Promise.resolve()));
  }

  onModuleDestroy(): void {
    this.stop?.();
  }

  /** One in the config hides a stored one of the same name. */
  team(name: string): Team | undefined {
    return this.declared.byName.get(name) ?? this.storedTeams.get(name);
  }

  /** `undefined` if that team is gone, even if another has its name. */
  teamWithId(id: string): Team | undefined {
    const name = teamNameOf(id);
    return [this.declared.byName.get(name), this.storedTeams.get(name)].find((team) => team?.id === id);
  }

  get teams(): Team[] {
    return [...new Map([...this.storedTeams, ...this.declared.byName]).values()];
  }

  /** True from when a team appears in the config until the database has given its id. */
  get hasUnresolvedIds(): boolean {
    return this.declared.unresolved.size > 0;
  }

  /** Resolves when every team in the config has its id. */
  async resolveIds(): Promise<void> {
    if (this.hasUnresolvedIds) await this.sync();
  }

  /**
   * Resolves when this team has its id. During an outage a team from the config is served with its name as its id,
   * unless that id is known to be another team's.
   */
  async resolveId(name: string): Promise<void> {
    if (!this.declared.unresolved.has(name)) return;
    try {
      if (!this.database.isUp) throw new DatabaseError('outage', 'it is down');
      await this.sync();
    } catch (error) {
      if (this.database.isUp || this.reusedNames.has(name)) throw error;
    }
  }

  cached(hash: string): CachedKey | undefined {
    return this.keys.get(hash) ?? undefined;
  }

  /** Caches whichever of these are keys. Rejects with a 503 if that cannot be known. */
  async fetch(hashes: readonly string[]): Promise<void> {
    if (!this.database.isUp) throw new DatabaseError('outage', 'it is down');
    // Another replica may have made the key, or its team, a moment ago.
    if (this.mayBeBehind) await this.sync(MIN_SYNC_GAP_MS);
    for (const hash of hashes) if (this.keys.get(hash) === undefined) await this.fetchOnce(hash);
  }

  /** Resolves when every change that was made before this call is in effect here. */
  sync(gapMs = 0): Promise<void> {
    if (this.nextSync !== undefined) return this.nextSync;
    this.nextSync = this.lastSync.then(async () => {
      const wait = this.syncedAt + gapMs - performance.now();
      if (wait > 0) await sleep(wait);
      this.nextSync = undefined;
      this.syncedAt = performance.now();
      await this.follow();
    });
    this.lastSync = this.nextSync.catch(() => undefined);
    return this.nextSync;
  }

  /** Nobody else writes to SQLite. */
  private get mayBeBehind(): boolean {
    return this.database.kind === 'postgres' || !this.database.isUp || !this.isCaughtUp || this.hasUnresolvedIds;
  }

  private announce(): void {
    this.generation++;
    this.declarations.next();
  }

  private async follow(): Promise<void> {
    const { database } = this;
    this.isCaughtUp = false;
    const [{ value: head } = { value: 0 }] = await database.rows<{ value: number }>(
      sql`select value from sluice.revision`,
    );
    // A backup has been restored. What is known stays in use until all has been read again.
    const isAfresh = head < this.revision;
    const keys = isAfresh ? new KeyCache(this.config.current.settings.keyCacheSize) : this.keys;
    const from = isAfresh ? 0 : this.revision;
    const teams = isAfresh ? new Map<string, Team>() : this.storedTeams;
    const unresolved = [...(isAfresh ? this.declared.byName.keys() : this.declared.unresolved)];
    if (unresolved.length > 0) {
      await this.declared.resolve(unresolved);
      this.announce();
    }
    if (head !== from) {
      for (const row of await database.rows<TeamRow>(sql`select * from sluice.teams where revision > ${from}`)) {
        if (row.deleted_at === null) teams.set(row.name, toTeam(row));
        else teams.delete(row.name);
        if (row.deleted_at !== null || teamIdOf(row) !== row.name) this.reusedNames.add(row.name);
        this.generation++;
      }
    }
    // Later revisions are taken too, or a key that was changed again just now would be missed.
    for (let after = from; after < head;) {
      const rows = await database.rows<KeyRow>(
        sql`select * from sluice.keys where revision > ${after} order by revision limit ${PAGE}`,
      );
      for (const row of rows) keys.learn(row, row.revision > head - PRELOADED);
      after = rows[PAGE - 1]?.revision ?? head;
    }
    this.keys = keys;
    this.storedTeams = teams;
    this.revision = head;
    this.isCaughtUp = true;
  }

  private fetchOnce(hash: string): Promise<void> {
    let fetched = this.fetching.get(hash);
    if (fetched !== undefined) return fetched;
    fetched = this.fetchWithOthers(hash).finally(() => this.fetching.delete(hash));
    this.fetching.set(hash, fetched);
    return fetched;
  }

  private async read(hashes: readonly string[]): Promise<void> {
    const list = join(hashes);
    const query = sql`select * from sluice.keys where hash in (${list}) or previous_hash in (${list})
      union select * from sluice.keys where id in (select key_id from sluice.key_secrets where hash in (${list}))`;
    const rows = await this.database.rows<KeyRow>(query);
    for (const row of rows) this.keys.learn(row, true);
    for (const hash of hashes) {
      if (!rows.some((row) => hashesOf(row).includes(hash))) this.keys.learnAbsent(hash);
    }
  }
}
