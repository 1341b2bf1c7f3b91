import { Logger } from '@nestjs/common';
import { Throttle } from '@sluice/core';
import { DatabaseError, type Database } from '@sluice/storage';
import type { Purge } from '../names';
import type { Neighbour, VectorIndex } from './vector-index';
import { VectorRepository } from './vector.repository';

const MAX_ROWS = 100_000;
const PRUNE_EVERY_MS = 10_000;

const logger = new Logger('cache');

/** The semantic index that replicas share, through PostgreSQL's pgvector extension. */
export class PostgresIndex implements VectorIndex {
  private readonly vectors: VectorRepository;
  private readonly pruning = new Throttle(PRUNE_EVERY_MS);
  private hasTable: Promise<boolean> | undefined = undefined;

  constructor(
    private readonly database: Database,
    /** The index to use if the server has no pgvector. */
    private readonly fallback: VectorIndex,
    private readonly maxRows = MAX_ROWS,
  ) {
    this.vectors = new VectorRepository(database);
  }

  async nearest(group: string, vector: Float32Array): Promise<Neighbour[]> {
    return ((await this.isUsable()) ? this.vectors : this.fallback).nearest(group, vector);
  }

  async add(group: string, vector: Float32Array, name: string, ttl: number): Promise<unknown> {
    if (!(await this.isUsable())) return this.fallback.add(group, vector, name, ttl);
    await this.vectors.upsert(group, vector, name, Date.now() + ttl);
    return this.pruning.allow() ? this.vectors.prune(this.maxRows) : undefined;
  }

  async remove(purge: Purge): Promise<unknown> {
    return (await this.isUsable()) ? this.vectors.deletePurged(purge) : this.fallback.remove(purge);
  }

  private isUsable(): Promise<boolean> {
    if (!this.database.isUp) return Promise.reject(new DatabaseError('outage', 'it is down'));
    return (this.hasTable ??= this.createTable().catch((error: unknown) => {
      this.hasTable = undefined;
      throw error;
    }));
  }

  private async createTable(): Promise<boolean> {
    if (await this.vectors.createTable()) return true;
    logger.warn(
      'The database has no pgvector that this user may enable, so each replica keeps a semantic index of its own.',
    );
    return false;
  }
}
