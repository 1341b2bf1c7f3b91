import type { AccountBudget } from '@sluice/core';
import type { TrackedBudget } from './tracked-budget';

/** A budget is refreshed this many times after its last use, by which time the ledger has that use. */
export const REFRESHES = 3;
/** A replica that uses more budgets than this between two refreshes becomes selective, for `SELECTIVE_REFRESHES`. */
const MANY_BUDGETS = 100;
const SELECTIVE_REFRESHES = 30;
/** Even a selective replica reads a budget again if it has not for ten minutes, which is before a counter can expire. */
const MAX_UNREAD_REFRESHES = 300;

/**
 * Decides which budgets are read from the ledger at each refresh. Normally that is every budget in use, which would cost
 * several reads for each request when thousands of keys are busy. Such a replica therefore becomes selective: it relies on
 * the counters, and watches only the budgets that are near their limit or their first alert.
 */
export class RefreshPolicy {
  /** The number of refreshes so far. */
  refreshes = 0;
  private usedSinceRefresh = 0;
  private selectiveUntil = 0;
  /** The first refresh by which the ledger has whatever the counters missed during an outage. */
  private countersTrustedFrom = 0;

  /** `hasWholeCounters` returns true while the counters see every replica's spend. */
  constructor(private readonly hasWholeCounters: () => boolean) {}

  get isSelective(): boolean {
    return this.refreshes < this.selectiveUntil && this.hasWholeCounters();
  }

  /** A customer's counter expires within minutes, so the ledger must always be at hand to restore it. */
  isWatched(tracked: TrackedBudget, of: AccountBudget): boolean {
    return !this.isSelective || of.owner.kind === 'customer' || tracked.isNearLimit(of);
  }

  isOverdue({ readAfter }: TrackedBudget): boolean {
    return this.refreshes - readAfter > MAX_UNREAD_REFRESHES;
  }

  noteUse(tracked: TrackedBudget): void {
    if (tracked.usedAfter !== this.refreshes) this.usedSinceRefresh++;
    tracked.usedAfter = this.refreshes;
  }

  /** Call it when the counters may have missed some spend. */
  distrustCounters(): void {
    this.selectiveUntil = 0;
    this.countersTrustedFrom = this.refreshes + REFRESHES;
  }

  /** Call it at the start of each refresh. Returns true if the replica has just become selective. */
  advance(): boolean {
    const wasSelective = this.isSelective;
    const isBusy = this.usedSinceRefresh > MANY_BUDGETS;
    this.usedSinceRefresh = 0;
    this.refreshes++;
    if (!this.hasWholeCounters()) this.distrustCounters();
    if (isBusy && this.refreshes >= this.countersTrustedFrom)
      this.selectiveUntil = this.refreshes + SELECTIVE_REFRESHES;
    return this.isSelective && !wasSelective;
  }
}
