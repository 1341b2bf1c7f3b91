import { formatSize, type ByteBudget, type GatewayError } from '@sluice/core';
import type { Backlog } from './backlog';
import { overTenantShare, overloaded } from './overloaded';
import { isWithinShare } from './share';

/** What one tenant, or the whole replica, holds at this moment. */
export class CapacityUse {
  slots = 0;
  /** Requests and responses together. */
  bodyBytes = 0;
  requestBytes = 0;
  workingBytes = 0;

  constructor(readonly tenant: string | undefined) {}
}

/** The state that all claims on one replica share. */
export interface Pool {
  readonly total: CapacityUse;
  /** Only tenants that have a request open. */
  readonly tenants: Map<string, CapacityUse>;
  readonly backlog: Backlog;
  openStreams: number;
  /** The one request whose working memory may exceed the cap, since the process has room for one largest body. */
  oversized: CapacityLease | undefined;
}

/** One request's part of the replica's capacity. Each method that takes memory returns the refusal if there is no room. */
export class CapacityLease implements ByteBudget {
  requestBytes = 0;
  private answerBytes = 0;
  private workingBytes = 0;
  private streaming = false;

  constructor(
    private readonly capacity: Pool,
    private readonly holdings: CapacityUse,
    private readonly cap: number,
    private readonly slots: number,
  ) {
    capacity.total.slots += slots;
    holdings.slots += slots;
  }

  /** For a call that the gateway makes on this request's behalf. It runs in this request's slot, so it is never shed. */
  forInternalCall(): CapacityLease {
    return new CapacityLease(this.capacity, this.holdings, this.cap, 0);
  }

  waitToStart(): Promise<void> {
    return this.capacity.backlog.turn();
  }

  /** New requests take at most half of the room that responses have, so that responses which are paid for still fit. */
  check(bytes: number): GatewayError | undefined {
    const { total } = this.capacity;
    return this.refusal(bytes, Math.min(this.cap - total.requestBytes, this.cap - total.bodyBytes / 2));
  }

  take(bytes: number): GatewayError | undefined {
    const refusal = this.check(bytes);
    if (refusal === undefined) this.hold(this.requestBytes + bytes, this.answerBytes);
    return refusal;
  }

  /** For what an admitted request needs next: its translation, and its response. The cap is doubled. */
  takeForResponse(bytes: number): GatewayError | undefined {
    const refusal = this.refusal(bytes, 2 * this.cap - this.capacity.total.bodyBytes);
    if (refusal === undefined) this.hold(this.requestBytes, this.answerBytes + bytes);
    return refusal;
  }

  /**
   * For what translation and guardrails build from a body, which can be many times its size. Its own cap is half as high.
   * Only memory that `isBrief` may exceed that, or a long stream would keep others from doing so.
   */
  takeWorkingMemory(bytes: number, isBrief = true): GatewayError | undefined {
    const { capacity, holdings } = this;
    if (capacity.oversized === this) return undefined;
    const cap = Math.ceil(this.cap / 2);
    const free = cap - capacity.total.workingBytes - bytes;
    const fits = free >= 0 && (holdings.tenant === undefined || isWithinShare(holdings.workingBytes + bytes, free));
    if (!fits && (!isBrief || capacity.oversized !== undefined))
      return (free < 0 || holdings.workingBytes === 0 ? overloaded : overTenantShare)(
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
    this.hold(0, this.answerBytes);
  }

  dropResponseBytes(): void {
    this.hold(this.requestBytes, 0);
  }

  openStream(): void {
    this.streaming = true;
    this.capacity.openStreams++;
  }

  /** Call once, last of all. */
  release(): void {
    const { capacity, holdings, slots } = this;
    this.hold(0, 0);
    this.dropWorkingMemory();
    capacity.total.slots -= slots;
    holdings.slots -= slots;
    if (this.streaming) capacity.openStreams--;
    if (slots > 0 && holdings.slots === 0 && holdings.tenant !== undefined) capacity.tenants.delete(holdings.tenant);
  }

  /** A tenant that holds nothing but this request is held only to the cap, so that a largest body can always be sent. */
  private refusal(bytes: number, room: number): GatewayError | undefined {
    const { tenant, bodyBytes } = this.holdings;
    const hasShare = tenant !== undefined && bodyBytes > this.requestBytes + this.answerBytes;
    if (bytes <= room && (!hasShare || isWithinShare(bodyBytes + bytes, room - bytes))) return undefined;
    return (bytes > room ? overloaded : overTenantShare)(`${formatSize(this.cap)} of buffered bodies`);
  }

  private hold(requestBytes: number, answerBytes: number): void {
    const { holdings } = this;
    const { total } = this.capacity;
    const moreOfRequest = requestBytes - this.requestBytes;
    const more = moreOfRequest + answerBytes - this.answerBytes;
    total.requestBytes += moreOfRequest;
    total.bodyBytes += more;
    holdings.bodyBytes += more;
    this.requestBytes = requestBytes;
    this.answerBytes = answerBytes;
  }

  private holdWorking(bytes: number): void {
    this.capacity.total.workingBytes += bytes - this.workingBytes;
    this.holdings.workingBytes += bytes - this.workingBytes;
    this.workingBytes = bytes;
  }
}
