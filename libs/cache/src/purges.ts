import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { Catalog } from '@sluice/catalog';
import { Database, repeat, type Session } from '@sluice/storage';
import { markOf, partOf, type Purge } from './names';
import { PurgeRepository } from './purge.repository';

const POLL_MS = 500;

/**
 * Tracks how many times each cache scope has been purged. The counts are part of every entry's name, so a purge applies
 * on every replica, to a Valkey that was down at the time, and to a response that was still being generated.
 */
@Injectable()
export class Purges implements OnModuleInit, OnModuleDestroy {
  /** Called for each scope that has been purged since the last read. */
  onPurge: (purge: Purge) => Promise<unknown> = () => Promise.resolve();
  private generations: Map<string, number> | undefined = undefined;
  private isCaching = false;
  private stop: (() => void) | undefined = undefined;

  constructor(
    private readonly database: Database,
    private readonly repository: PurgeRepository,
    catalog: Catalog,
  ) {
    catalog.snapshots.subscribe(({ models }) => (this.isCaching = models.some(({ cache }) => cache !== undefined)));
  }

  async onModuleInit(): Promise<void> {
    if (this.database.isUp) await this.read().catch(() => undefined);
    // No other process writes to SQLite, so it needs no polling after the first read.
    const mayBeBehind = (): boolean => this.database.kind === 'postgres' || this.generations === undefined;
    this.stop = repeat(POLL_MS, () => (this.isCaching && mayBeBehind() ? this.read() : Promise.resolve()));
  }

  onModuleDestroy(): void {
    this.stop?.();
  }

  /** Returns the current name prefix of entries in these scopes, or `undefined` until the database has been read. */
  prefixFor(scopes: readonly string[]): string | undefined {
    return this.generations && scopes.map((scope) => partOf(scope, this.generations?.get(scope) ?? 0)).join('');
  }

  /** Records a purge inside the transaction of `session`. It applies on this replica after the next refresh. */
  add(session: Session, scope: string): Promise<void> {
    return this.repository.increment(session, scope);
  }

  async read(): Promise<void> {
    const rows = await this.repository.list();
    const isFirst = this.generations === undefined;
    const known = (this.generations ??= new Map<string, number>());
    const later = rows.filter(({ scope, generation }) => generation > (known.get(scope) ?? 0));
    for (const { scope, generation } of later) known.set(scope, generation);
    for (const { scope, generation } of isFirst ? [] : later) await this.onPurge({ mark: markOf(scope), generation });
  }
}
