import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { DAY_MS, firstRequestIdAt } from '@sluice/core';
import { Database, Sql, repeat, sql } from '@sluice/storage';
import { HOUR_MS } from './rollups';

const EVERY_MS = 10_000;
const STEP = 1000;
const PAUSE_MS = 20;
/** Longer than any budget's period, or its alerts would be sent again. */
const ALERTS_MS = 400 * DAY_MS;

/** OpenAI keeps a response for 30 days, and its owner must be known for as long. */
const RESPONSES_MS = 31 * DAY_MS;

/** Deletes old requests, their content and hourly sums, a few at a time. Daily sums and spend are kept. */
@Injectable()
export class Retention implements OnModuleInit, OnModuleDestroy {
  private stop: (() => void) | undefined = undefined;
  private prunedTo = 0;

  constructor(
    private readonly database: Database,
    private readonly config: ConfigStore,
  ) {}

  /** The hour from which requests are kept. */
  get horizon(): number {
    return Math.max(Math.floor((Date.now() - this.config.current.settings.ledgerRetention) / HOUR_MS) * HOUR_MS, 0);
  }

  onModuleInit(): void {
    this.stop = repeat(EVERY_MS, () => this.prune());
  }

  onModuleDestroy(): void {
    this.stop?.();
  }

  async prune(): Promise<void> {
    const { horizon } = this;
    if (!this.database.isUp) return;
    const oldestContent = firstRequestIdAt(Math.max(Date.now() - this.config.current.settings.contentRetention, 0));
    await this.delete('contents', 'id', sql`id < ${oldestContent} order by id`);
    if (horizon === this.prunedTo) return;
    const hourly = sql`span = ${HOUR_MS / 1000} and start < ${horizon}`;
    await this.delete('requests', 'id', sql`id < ${firstRequestIdAt(horizon)} order by id`);
    await this.delete('usage', 'span, start, team, key_id, model', hourly);
    await this.delete('tag_usage', 'span, start, team, key_id, model, tag', hourly);
    await this.delete('latency', 'span, start, key_id, team, model, tag, ms', hourly);
    const expired = sql`kind = 'response' and request_id < ${firstRequestIdAt(Math.min(horizon, Date.now() - RESPONSES_MS))}`;
    await this.delete('objects', 'id, tenant', expired);
    await this.delete('alerts', 'id', sql`time < ${Date.now() - ALERTS_MS}`);
    this.prunedTo = horizon;
  }

  private async delete(name: string, key: string, where: Sql): Promise<void> {
    const [table, columns] = [new Sql(`sluice.${name}`), new Sql(key)];
    const step = sql`delete from ${table} where (${columns}) in (select ${columns} from ${table} where ${where} limit ${STEP})`;
    while ((await this.database.use((session) => session.run(step))) === STEP) await sleep(PAUSE_MS);
  }
}
