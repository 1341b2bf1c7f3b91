import { performance } from 'node:perf_hooks';
import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { formatDuration } from '@sluice/core';
import { Backlog } from './backlog';
import { CapacityLease, CapacityUse, type CapacityPool } from './capacity-lease';
import { overTenantShare, overloaded } from './overloaded';
import { isWithinShare } from './share';

/** A worker is saturated if its event loop was busy for this share of the time, over at least `SAMPLE_MS`. */
const SATURATED = 0.9;
const SAMPLE_MS = 200;

/**
 * Tracks the requests and memory that this process has accepted, in total and for each tenant. Requests over the caps
 * are refused quickly, so that the accepted ones still finish.
 */
@Injectable()
export class Capacity implements CapacityPool {
  readonly total = new CapacityUse(undefined);
  readonly tenants = new Map<string, CapacityUse>();
  openStreams = 0;
  oversized: CapacityLease | undefined = undefined;
  readonly backlog = new Backlog();
  private lastSample = performance.eventLoopUtilization();
  private isSaturated = false;

  constructor(private readonly config: ConfigStore) {
    config.snapshots.subscribe(({ settings }) => (this.backlog.maxDelay = settings.maxEventLoopDelay));
  }

  get inFlight(): number {
    return this.total.slots;
  }

  get bufferedBytes(): number {
    return this.total.bodyBytes;
  }

  /** Call it for each new connection. */
  connected(): void {
    if (this.config.current.workers.count > 1) {
      const { idle, active, utilization } = performance.eventLoopUtilization(this.lastSample);
      if (idle + active >= SAMPLE_MS)
        [this.isSaturated, this.lastSample] = [utilization >= SATURATED, performance.eventLoopUtilization()];
    }
    this.backlog.connected(this.isSaturated);
  }

  /** Takes an in-flight slot for one request, or throws a 503. With no `tenant`, the caps apply but no fair share. */
  acquire(tenant: string | undefined): CapacityLease {
    const { maxInFlight, maxBufferedSize } = this.config.current.settings;
    const free = maxInFlight - this.total.slots;
    const known = tenant === undefined ? undefined : this.tenants.get(tenant);
    if (free <= 0) throw overloaded(`${maxInFlight} requests in flight`);
    if (known !== undefined && !isWithinShare(known.slots + 1, free - 1))
      throw overTenantShare(`${maxInFlight} requests in flight`);
    if (this.backlog.isBehind && !this.isLightUser(tenant, known))
      throw overloaded(`${formatDuration(this.backlog.maxDelay)} of waiting for the processor`);
    const tenantUse = known ?? new CapacityUse(tenant);
    if (known === undefined && tenant !== undefined) this.tenants.set(tenant, tenantUse);
    return new CapacityLease(this, tenantUse, maxBufferedSize, 1);
  }

  /** A tenant with under half the average number of open requests did not cause the overload, and is not shed. */
  private isLightUser(tenant: string | undefined, tenantUse: CapacityUse | undefined): boolean {
    const tenants = Math.max(this.tenants.size, 1);
    return tenant !== undefined && 2 * ((tenantUse?.slots ?? 0) + 1) * tenants < this.total.slots;
  }
}
