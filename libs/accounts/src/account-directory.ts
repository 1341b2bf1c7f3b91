import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { accountOf, batchPerTick, teamNameOf } from '@sluice/core';
import { Database, DatabaseError, repeat } from '@sluice/storage';
import { BehaviorSubject } from 'rxjs';
import { RevisionRepository } from './audit/revision.repository';
import { CustomerCache } from './customers/customer-cache';
import { KeyCache, type CachedKey } from './keys/key-cache';
import type { KeyRow } from './keys/key-row';
import { KeyRepository } from './keys/key.repository';
import { hashesOf } from './keys/old-secrets';
import { NamedAccountRepository, type NamedAccountRow } from './named/named-account.repository';
import { NamedAccounts } from './named/named-accounts';
import { DeclaredTeams } from './teams/declared-teams';
import { teamIdOf, toTeam, type Team } from './teams/team-row';
import { TeamRepository } from './teams/team.repository';
import { UserCache } from './users/user-cache';

const POLL_MS = 500;
/** Unknown keys cause at most one sync in this interval, however many arrive. */
const MIN_SYNC_GAP_MS = 50;
const PAGE_SIZE = 2000;
/** The number of hashes in one query. The smallest cache must hold all the results until their requests read them. */
const BATCH_SIZE = 25;
/** The keys of this many recent revisions are cached in advance, so that they work during a database outage. */
const PRELOADED_REVISIONS = 10_000;

/** This replica's cache of accounts. Every change has a revision, and the directory applies them in order. */
@Injectable()
export class AccountDirectory implements OnModuleInit, OnModuleDestroy {
  /** Increases whenever a team or the organization may have changed. */
  generation = 0;
  /** Emits on subscription, and whenever the config, the id of a declared team or `named` changes. */
  readonly declarations = new BehaviorSubject<void>(undefined);
  named = new NamedAccounts([], []);
  users: UserCache;
  customers: CustomerCache;
  private storedNamed = new Map<string, NamedAccountRow>();
  private readonly declared: DeclaredTeams;
  private storedTeams = new Map<string, Team>();
  /** Names that are known to have belonged to more than one team, or to a deleted one. */
  private readonly reusedNames = new Set<string>();
  private keys: KeyCache;
  private revision = 0;
  private isCaughtUp = false;
  private hasLoaded = false;
  private lastSync: Promise<unknown> = Promise.resolve();
  private nextSync: Promise<void> | undefined = undefined;
  private syncedAt = -Infinity;
  private readonly fetching = new Map<string, Promise<void>>();
  private readonly fetchBatched = batchPerTick<string>(BATCH_SIZE, (hashes) => this.loadKeys(hashes));
  private stops: (() => void)[] = [];

  constructor(
    private readonly database: Database,
    private readonly config: ConfigStore,
  ) {
    this.keys = new KeyCache(config.current.settings.keyCacheSize);
    this.users = new UserCache(database, config.current.settings.keyCacheSize);
    this.customers = new CustomerCache(database, config.current.settings.customerCacheSize);
    this.declared = new DeclaredTeams(database);
    config.snapshots.subscribe(({ access }) => {
      this.declared.declare(access.teams);
      this.named = new NamedAccounts(access.named, this.storedNamed.values());
      this.emitDeclarations();
    });
  }

  async onModuleInit(): Promise<void> {
    if (this.database.isUp) await this.sync().catch(() => undefined);
    this.stops = [
      repeat(POLL_MS, () => (this.mayBeBehind ? this.sync() : Promise.resolve())),
      repeat(POLL_MS, () => this.fillCustomerFilter()),
    ];
  }

  onModuleDestroy(): void {
    for (const stop of this.stops.splice(0)) stop();
  }

  /** Finds a team by name. A declared team hides a stored team with the same name. */
  team(name: string): Team | undefined {
    return this.declared.byName.get(name) ?? this.storedTeams.get(name);
  }

  /** Returns `undefined` if the team with this id is gone, even if another team now has its name. */
  teamWithId(id: string): Team | undefined {
    const name = teamNameOf(id);
    return [this.declared.byName.get(name), this.storedTeams.get(name)].find((team) => team?.id === id);
  }

  /** Throws a 503 if a team that this replica does not know may nevertheless be stored in the database. */
  checkTeamsAreKnown(): void {
    if (!this.hasLoaded || !this.database.isUp) throw new DatabaseError('outage', 'its teams could not be read');
  }

  get teams(): Team[] {
    return [...new Map([...this.storedTeams, ...this.declared.byName]).values()];
  }

  get declaredTeams(): Team[] {
    return [...this.declared.byName.values()];
  }

  /** True from when a team appears in the config until the database has supplied its id. */
  get hasUnresolvedIds(): boolean {
    return this.declared.unresolved.size > 0;
  }

  /** Resolves when every team in the config has its id. */
  async resolveIds(): Promise<void> {
    if (this.hasUnresolvedIds) await this.sync();
  }

  /**
   * Resolves when this team has its id. During a database outage, a declared team uses its name as its id, unless
   * that id is known to belong to another team.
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

  /** Loads the keys that have these hashes, and their users. Rejects with a 503 if the database cannot be read. */
  async fetch(hashes: readonly string[]): Promise<void> {
    if (!this.database.isUp) throw new DatabaseError('outage', 'it is down');
    // Another replica may have created the key, or its team, a moment ago.
    if (this.mayBeBehind) await this.sync(MIN_SYNC_GAP_MS);
    for (const hash of hashes) {
      if (this.keys.get(hash) === undefined) await this.fetchOnce(hash);
      const userId = this.keys.get(hash)?.user_id;
      if (userId) await this.users.fetch(userId);
    }
  }

  /** Resolves when every change that was made before this call is in effect on this replica. */
  sync(gapMs = 0): Promise<void> {
    if (this.nextSync !== undefined) return this.nextSync;
    this.nextSync = this.lastSync.then(async () => {
      const wait = this.syncedAt + gapMs - performance.now();
      if (wait > 0) await sleep(wait);
      this.nextSync = undefined;
      this.syncedAt = performance.now();
      await this.applyChanges();
    });
    this.lastSync = this.nextSync.catch(() => undefined);
    return this.nextSync;
  }

  /** False for a healthy, fully read SQLite database, because no other process writes to it. */
  private get mayBeBehind(): boolean {
    return this.database.kind === 'postgres' || !this.database.isUp || !this.isCaughtUp || this.hasUnresolvedIds;
  }

  private emitDeclarations(): void {
    this.generation++;
    this.declarations.next();
  }

  private async applyChanges(): Promise<void> {
    const { database } = this;
    this.isCaughtUp = false;
    const head = await new RevisionRepository(database).current();
    // A lower revision means that a backup has been restored. The old cache stays in use until the new one is full.
    const isRestored = head < this.revision;
    const { keyCacheSize, customerCacheSize } = this.config.current.settings;
    const keys = isRestored ? new KeyCache(keyCacheSize) : this.keys;
    const users = isRestored ? new UserCache(database, keyCacheSize) : this.users;
    const customers = isRestored ? new CustomerCache(database, customerCacheSize) : this.customers;
    const from = isRestored ? 0 : this.revision;
    const teams = isRestored ? new Map<string, Team>() : this.storedTeams;
    const unresolved = [...(isRestored ? this.declared.byName.keys() : this.declared.unresolved)];
    if (unresolved.length > 0) {
      await this.declared.resolve(unresolved);
      this.emitDeclarations();
    }
    if (head !== from) {
      for (const row of await new TeamRepository(database).changedAfter(from)) {
        if (row.deleted_at === null) teams.set(row.name, toTeam(row));
        else teams.delete(row.name);
        if (row.deleted_at !== null || teamIdOf(row) !== row.name) this.reusedNames.add(row.name);
        this.generation++;
      }
      await users.applyChanges(from === 0 ? Math.max(head - PRELOADED_REVISIONS, 0) : from, head);
      await (from === 0 ? customers.start() : customers.applyChanges(from, head));
    }
    if (head !== from || isRestored) await this.applyNamedChanges(from);
    // Revisions after `head` are applied too, or a key that has just changed again would be missed.
    for (let after = from; after < head;) {
      const rows = await new KeyRepository(database).changedAfter(after, PAGE_SIZE);
      const isRecent = ({ revision }: KeyRow): boolean => revision > head - PRELOADED_REVISIONS;
      for (const row of rows) keys.update(row, isRecent(row));
      await users.load(rows.filter(isRecent).flatMap(({ user_id }) => user_id ?? []));
      after = rows[PAGE_SIZE - 1]?.revision ?? head;
    }
    this.keys = keys;
    this.users = users;
    this.customers = customers;
    this.storedTeams = teams;
    this.revision = head;
    this.isCaughtUp = true;
    this.hasLoaded = true;
  }

  private async applyNamedChanges(from: number): Promise<void> {
    const rows = await new NamedAccountRepository(this.database).changedAfter(from);
    if (rows.length === 0 && (from > 0 || this.storedNamed.size === 0)) return;
    if (from === 0) this.storedNamed = new Map();
    for (const row of rows) {
      if (row.deleted_at === null) this.storedNamed.set(accountOf(row.kind, row.name), row);
      else this.storedNamed.delete(accountOf(row.kind, row.name));
    }
    this.named = new NamedAccounts(this.config.current.access.named, this.storedNamed.values());
    this.emitDeclarations();
  }

  /** A million customers take seconds to read, so neither start-up nor a change to an account waits for this. */
  private async fillCustomerFilter(): Promise<void> {
    while (this.stops.length > 0 && this.database.isUp && (await this.customers.fillMore())) await sleep(1);
  }

  private fetchOnce(hash: string): Promise<void> {
    let fetched = this.fetching.get(hash);
    if (fetched !== undefined) return fetched;
    fetched = this.fetchBatched(hash).finally(() => this.fetching.delete(hash));
    this.fetching.set(hash, fetched);
    return fetched;
  }

  private async loadKeys(hashes: readonly string[]): Promise<void> {
    const rows = await new KeyRepository(this.database).findByAnyHash(hashes);
    for (const row of rows) this.keys.update(row, true);
    for (const hash of hashes) {
      if (!rows.some((row) => hashesOf(row).includes(hash))) this.keys.markAbsent(hash);
    }
  }
}
