export interface Queued {
  readonly tenant: string;
  readonly weight: number;
}

interface Lane<T> {
  /** The tenant's waiting items, in order of arrival. */
  readonly waiting: Set<T>;
  /** The total cost that this tenant has been served, divided by its weight. */
  served: number;
}

/**
 * Start-time fair queueing. The tenant that has been served least for its weight goes next. A tenant that has been idle
 * starts level with the rest, so it cannot save up turns.
 */
export class FairQueue<T extends Queued> {
  size = 0;
  private readonly lanes = new Map<string, Lane<T>>();
  private level = 0;

  add(item: T): void {
    const lane = this.lanes.get(item.tenant) ?? { waiting: new Set<T>(), served: 0 };
    if (lane.waiting.size === 0) lane.served = Math.max(lane.served, this.level);
    this.lanes.set(item.tenant, lane);
    lane.waiting.add(item);
    this.size++;
  }

  remove(item: T): void {
    if (this.lanes.get(item.tenant)?.waiting.delete(item)) this.size--;
  }

  /** Returns the item whose turn is next, which stays in the queue until it is removed. */
  next(): T | undefined {
    let first: Lane<T> | undefined;
    for (const [tenant, lane] of this.lanes) {
      if (lane.waiting.size > 0) first = first === undefined || lane.served < first.served ? lane : first;
      else if (lane.served <= this.level) this.lanes.delete(tenant);
    }
    return first?.waiting.values().next().value;
  }

  /** Call when an item gets its turn, before removing it. */
  charge({ tenant, weight }: T, cost: number): void {
    const lane = this.lanes.get(tenant) as Lane<T>;
    this.level = lane.served;
    lane.served += cost / weight;
  }
}
