import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationShutdown, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { RequestRecords, Traces } from '@sluice/core';
import type { Sdk } from './sdk';
import type { SpanCounts } from './span-counts';

/** Loads OpenTelemetry only if traces have a destination. */
@Injectable()
export class Tracing implements OnModuleInit, OnModuleDestroy, OnApplicationShutdown {
  /** The counts of each destination, by its name. */
  readonly counts = new Map<string, SpanCounts>();
  private sdk: Sdk | undefined = undefined;
  private flushed: Promise<unknown> | undefined = undefined;

  constructor(
    private readonly config: ConfigStore,
    private readonly traces: Traces,
    private readonly records: RequestRecords,
  ) {}

  async onModuleInit(): Promise<void> {
    const { tracing } = this.config.current;
    if (tracing === undefined) return;
    const sdk = (this.sdk = await (await import('./sdk.js')).Sdk.load(tracing, this.counts));
    this.traces.start = (request, record, route) => sdk.start(request, record, route);
    this.records.observe((record) => sdk.finish(record));
  }

  /**
   * The flush starts here and is awaited at the end of shutdown, so that it shares the flush timeout with the ledger.
   */
  onModuleDestroy(): void {
    this.flushed = this.sdk && Promise.race([this.sdk.close(), sleep(this.config.current.settings.flushTimeout)]);
  }

  async onApplicationShutdown(): Promise<void> {
    await this.flushed;
  }
}
