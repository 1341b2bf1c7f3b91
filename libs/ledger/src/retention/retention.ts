import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { S3Export } from '@sluice/exports';
import { Database, repeat } from '@sluice/storage';
import { ContentsRepository } from '../contents/contents.repository';
import { LatencyRepository } from '../rollups/latency.repository';
import { HOUR_MS } from '../rollups/row-groups';
import { RollupsRepository } from '../rollups/rollups.repository';
import { RequestsRepository } from '../rows/requests.repository';

const EVERY_MS = 10_000;

/** Deletes old requests, their logged content and their hourly rollups. Daily rollups and spend are kept. */
@Injectable()
export class Retention implements OnApplicationBootstrap, OnModuleDestroy {
  private stop: (() => void) | undefined = undefined;
  private prunedTo = 0;
  private readonly otherTables: ((horizon: number) => Promise<void>)[] = [];

  constructor(
    private readonly database: Database,
    private readonly config: ConfigStore,
    private readonly contents: ContentsRepository,
    private readonly requests: RequestsRepository,
    private readonly rollups: RollupsRepository,
    private readonly latency: LatencyRepository,
    private readonly s3: S3Export,
  ) {}

  /** The start of the earliest hour whose requests are kept, in epoch milliseconds. */
  get horizon(): number {
    return Math.max(Math.floor((Date.now() - this.config.current.settings.ledgerRetention) / HOUR_MS) * HOUR_MS, 0);
  }

  onApplicationBootstrap(): void {
    this.stop = repeat(EVERY_MS, () => this.prune());
  }

  onModuleDestroy(): void {
    this.stop?.();
  }

  /** Adds another library's table to the pruning. `prune` is called each time the horizon moves. */
  alsoPrune(prune: (horizon: number) => Promise<void>): void {
    this.otherTables.push(prune);
  }

  async prune(): Promise<void> {
    const { horizon } = this;
    if (!this.database.isUp) return;
    const contentHorizon = Math.max(Date.now() - this.config.current.settings.contentRetention, 0);
    await this.contents.deleteBefore(contentHorizon);
    await this.s3.expireContents(contentHorizon);
    if (horizon === this.prunedTo) return;
    await this.requests.deleteBefore(horizon);
    await this.rollups.deleteHourlyBefore(horizon);
    await this.latency.deleteHourlyBefore(horizon);
    for (const prune of this.otherTables) await prune(horizon);
    this.prunedTo = horizon;
  }
}
