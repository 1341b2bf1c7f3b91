import { performance } from 'node:perf_hooks';
import type { PostgresAddress } from '@sluice/config';
import type { Client } from 'pg';
import { DriverError, type Lane } from '../driver';
import { Permits } from '../../permits';
import { connect, type ConnectOptions } from './connect';

const MAIN_CONNECTIONS = 4;
const REPORT_CONNECTIONS = 2;
const MAX_IDLE_MS = 10_000;

export interface Checkout {
  readonly client: Client;
  release(isReusable: boolean): void;
}

interface Pooled {
  readonly client: Client;
  retiresAt: number;
  idleTimer?: NodeJS.Timeout;
}

/**
 * Replaces `pg`'s pool, which supports one host and one TLS mode, and cannot share a `connection_limit` between lanes.
 */
export class PostgresPool {
  private readonly lanes: Readonly<Record<Lane, Permits>>;
  private readonly total: Permits;
  /** The idle connections, with the most recently used last. */
  private idle: Pooled[] = [];
  private isClosed = false;

  constructor(
    private readonly address: PostgresAddress,
    private readonly options: ConnectOptions,
  ) {
    const limit = address.maxConnections ?? Infinity;
    // Reports leave a connection for keys and the ledger, if there is more than one.
    const reports = Math.max(Math.min(REPORT_CONNECTIONS, limit - 1), 1);
    this.lanes = { main: new Permits(MAIN_CONNECTIONS), reports: new Permits(reports) };
    this.total = new Permits(limit);
  }

  async checkOut(lane: Lane): Promise<Checkout> {
    const waitMs = Math.min(this.address.poolTimeout ?? Infinity, this.options.timeoutMs);
    const deadline = performance.now() + waitMs;
    const held: Permits[] = [];
    const releasePermits = (): void => held.forEach((permits) => permits.release());
    try {
      for (const permits of [this.lanes[lane], this.total]) {
        await permits.acquire(Math.max(Math.ceil(deadline - performance.now()), 1));
        held.push(permits);
      }
      const pooled = this.idle.pop() ?? (await this.open());
      clearTimeout(pooled.idleTimer);
      return { client: pooled.client, release: (isReusable) => (this.checkIn(pooled, isReusable), releasePermits()) };
    } catch (error) {
      releasePermits();
      throw error;
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled(this.idle.map((pooled) => this.end(pooled)));
  }

  private async open(): Promise<Pooled> {
    if (this.isClosed) throw new DriverError('outage', 'the gateway is stopping');
    const client = await connect(this.address, this.options);
    const pooled = { client, retiresAt: performance.now() + (this.address.maxConnectionAge ?? Infinity) };
    client.on('error', () => {
      pooled.retiresAt = 0;
      void this.end(pooled);
    });
    return pooled;
  }

  private checkIn(pooled: Pooled, isReusable: boolean): void {
    if (!isReusable) return void pooled.client.connection.stream.destroy();
    const idleMs = Math.min(MAX_IDLE_MS, this.address.maxIdleTime ?? Infinity, pooled.retiresAt - performance.now());
    if (this.isClosed || idleMs <= 0) return void this.end(pooled);
    pooled.idleTimer = setTimeout(() => void this.end(pooled), idleMs).unref();
    this.idle.push(pooled);
  }

  private end(pooled: Pooled): Promise<void> {
    clearTimeout(pooled.idleTimer);
    this.idle = this.idle.filter((other) => other !== pooled);
    return pooled.client.end();
  }
}
