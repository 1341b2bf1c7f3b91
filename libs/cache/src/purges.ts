import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { Catalog } from '@sluice/catalog';
import { Database, repeat, sql, type Session } from '@sluice/storage';
import { markOf, partOf, type Purge } from './names';

const POLL_MS = 500;

/**
 * How often each scope has been purged. Those counts are part of every entry's name, so a purge holds on every replica,
 * for a Valkey that was away at the time, and against an answer that was still being made.
 */
@Injectable()
export class Purges implements OnModuleInit, OnModuleDestroy {
  /** Told of each scope that has been purged since the last look. */
  onPurge: (purge: Purge) => Promise<unknown> = () => Promise.resolve();
  private generations: Map<string, number> | undefined = undefined;
  private isCaching = false;
  private stop: (() => void) | undefined = undefined;

  constructor(
    private readonly database: Database,
    catalog: Catalog,
  ) {
    catalog.snapshots.subscribe(({ models }) => (this.isCaching = models.some(({ cache }) => cache !== undefined)));
  }

  async onModuleInit(): Promise<void> {
    if (this.database.isUp) await this.read().catch(() => undefined);
    // Nobody else writes to SQLite.
    const mayBeBehind = (): boolean => this.database.kind === 'postgres' || this.generations === undefined;
    this.stop = repeat(POLL_MS, () => (this.isCaching && mayBeBehind() ? this.read() : Promise.resolve()));
  }

  onModuleDestroy(): void {
    this.stop?.();
  }

  /** What the names of entries in these scopes now start with. `undefined` until the database has been read once. */
  prefixFor(scopes: readonly string[]): string | undefined {
    return this.generations && scopes.map((scope) => partOf(scope, this.generations?.get(scope) ?? 0)).join('');
  }

  async add(session: Session, scope: string): Promise<void> {
    await session.run(sql`insert into sluice.cache_purges as old values (${scope}, 1)
      on conflict (scope) do update set generation = old.generation + 1`);
  }

  async read(): Promise<void> {
    const rows = await this.database.rows<{ scope: string; generation: number }>(
      sql`select * from sluice.cache_purges`,
    );
    const isFirst = this.generations === undefined;
    const known = (this.generations ??= new Map<string, number>());
    const later = rows.filter(({ scope, generation }) => generation > (known.get(scope) ?? 0));
    for (const { scope, generation } of later) known.set(scope, generation);
    for (const { scope, generation } of isFirst ? [] : later) await this.onPurge({ mark: markOf(scope), generation });
  }
}
