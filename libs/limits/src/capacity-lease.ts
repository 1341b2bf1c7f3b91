import { formatSize, type ByteBudget, type GatewayError } from '@sluice/core';
import type { Backlog } from './backlog';
import { overTenantShare, overloaded } from './overloaded';
import { isWithinShare } from './share';

/** The capacity that one tenant, or the whole replica, is using at this moment. */
export class CapacityUse {
  slots = 0;
  /** The buffered bytes of requests and responses together. */
  bodyBytes = 0;
  requestBytes = 0;
  workingBytes = 0;

  constructor(readonly tenant: string | undefined) {}
}

/** The state that all capacity leases on one replica share. */
export interface CapacityPool {
  readonly total: CapacityUse;
  /** The use of each tenant that has a request open. */
  readonly tenants: Map<string, CapacityUse>;
  readonly backlog: Backlog;
  openStreams: number;
  /** The one request whose working memory may exceed the cap, since the process has room for one largest body. */
  oversized: CapacityLease | undefined;
}

/**
 * One request's lease on the replica's capacity. Each method that takes memory returns an error if there is no room.
 */
export class CapacityLease implements ByteBudget {
  requestBytes = 0;
  private responseBytes = 0;
  private workingBytes = 0;
  private streaming = false;

  constructor(
    private readonly capacity: CapacityPool,
    private readonly tenantUse: CapacityUse,
    private readonly cap: number,
    private readonly slots: number,
  ) {
    capacity.total.slots += slots;
    tenantUse.slots += slots;
  }

  /** Returns a lease for an internal call, which runs in this request's in-flight slot and so is never shed. */
  forInternalCall(): CapacityLease {
    return new CapacityLease(this.capacity, this.tenantUse, this.cap, 0);
  }

  waitToStart(): Promise<void> {
    return this.capacity.backlog.turn();
  }

  /**
   * New requests may use at most half of the memory that responses may, so that responses already paid for still fit.
   */
  check(bytes: number): GatewayError | undefined {
    const { total } = this.capacity;
    return this.refusal(bytes, Math.min(this.cap - total.requestBytes, this.cap - total.bodyBytes / 2));
  }

  take(bytes: number): GatewayError | undefined {
    const refusal = this.check(bytes);
    if (refusal === undefined) this.hold(this.requestBytes + bytes, this.responseBytes);
    return refusal;
  }

  /** Takes memory for an admitted request's translation or response, under twice the cap that new requests have. */
  takeForResponse(bytes: number): GatewayError | undefined {
    const refusal = this.refusal(bytes, 2 * this.cap - this.capacity.total.bodyBytes);
    if (refusal === undefined) this.hold(this.requestBytes, this.responseBytes + bytes);
    return refusal;
  }

  /**
   * Takes memory for what translation and guardrails build from a body, which can be many times the body's size. The
   * cap is half of the cap on bodies. One request at a time may exceed it, and only if `isBrief`, since a long stream
   * would block other requests from doing so.
   */
  takeWorkingMemory(bytes: number, isBrief = true): GatewayError | undefined {
    const { capacity, tenantUse } = this;
    if (capacity.oversized === this) return undefined;
    const cap = Math.ceil(this.cap / 2);
    const free = cap - capacity.total.workingBytes - bytes;
    const fits = free >= 0 && (tenantUse.tenant === undefined || isWithinShare(tenantUse.workingBytes + bytes, free));
    if (!fits && (!isBrief || capacity.oversized !== undefined))
      return (free < 0 || tenantUse.workingBytes === 0 ? overloaded : overTenantShare)(
        `${formatSize(cap)} of memory for translation and guardrails`,
      );
    this.holdWorking(fits ? this.workingBytes + bytes : 0);
    if (!fits) capacity.oversized = this;
    return undefined;
  }

  dropWorkingMemory(): void {
    this.holdWorking(0);
    if (this.capacity.oversized === this) this.capacity.oversized = undefined;
  }

  dropRequestBytes(): void {
    this.hold(0, this.responseBytes);
  }

  dropResponseBytes(): void {
    this.hold(this.requestBytes, 0);
  }

  openStream(): void {
    this.streaming = true;
    this.capacity.openStreams++;
  }

  /** Releases everything that the lease holds. Call once, after every other method. */
  release(): void {
    const { capacity, tenantUse, slots } = this;
    this.hold(0, 0);
    this.dropWorkingMemory();
    capacity.total.slots -= slots;
    tenantUse.slots -= slots;
    if (this.streaming) capacity.openStreams--;
    if (slots > 0 && tenantUse.slots === 0 && tenantUse.tenant !== undefined) capacity.tenants.delete(tenantUse.tenant);
  }

  /** The fair share does not apply to a tenant's only buffered request, so that a largest body can always be sent. */
  private refusal(bytes: number, room: number): GatewayError | undefined {
    const { tenant, bodyBytes } = this.tenantUse;
    const isShareEnforced = tenant !== undefined && bodyBytes > this.requestBytes + this.responseBytes;
    if (bytes <= room && (!isShareEnforced || isWithinShare(bodyBytes + bytes, room - bytes))) return undefined;
    return (bytes > room ? overloaded : overTenantShare)(`${formatSize(this.cap)} of buffered bodies`);
  }

  private hold(requestBytes: number, responseBytes: number): void {
    const { tenantUse } = this;
    const { total } = this.capacity;
    const moreOfRequest = requestBytes - this.requestBytes;
    const more = moreOfRequest + responseBytes - this.responseBytes;
    total.requestBytes += moreOfRequest;
    total.bodyBytes += more;
    tenantUse.bodyBytes += more;
    this.requestBytes = requestBytes;
    this.responseBytes = responseBytes;
  }

  private holdWorking(bytes: number): void {
    this.capacity.total.workingBytes += bytes - this.workingBytes;
    this.tenantUse.workingBytes += bytes - this.workingBytes;
    this.workingBytes = bytes;
  }
}
