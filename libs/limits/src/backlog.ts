import { performance } from 'node:perf_hooks';

/** Requests that share one promise. */
const BATCH = 8;

/** The most batches that start in one turn. With fewer than this waiting, nothing is shed. */
const MAX_WIDTH = 8;

/** Fewer start after a turn that took longer than this, and more after one that took under half of it. */
const TURN_MS = 100;

/** Waits must have been too long for this long. A burst or a pause that is over by then sheds nothing. */
const GRACE_MS = 1500;

/** Lateness this soon after shedding is the same overload, and gets no grace. */
const RELAPSE_MS = 5000;

/**
 * Node accepts one connection in a turn, and those that it has not accepted can be neither seen nor shed. So work
 * is put off for up to this long while more keep coming. A turn that other work made long counts only in part.
 */
const ACCEPTING_MS = 100;
const MAX_COUNTED_TURN_MS = 2;

interface Batch {
  readonly since: number;
  readonly turn: Promise<void>;
  readonly start: () => void;
  size: number;
}

/**
 * The requests that wait for the event loop. Only so many start at the end of each turn, so that turns stay
 * short and probes get through. How long they have waited says whether the processor is keeping up.
 */
export class Backlog {
  /** Zero means that it is never behind. */
  maxDelay = 0;
  /** It is true only while requests wait, so it needs no timer to end it. */
  isBehind = false;
  private readonly batches: Batch[] = [];
  private width = 1;
  private hasConnected = false;
  private acceptingMs = 0;
  private lateSince: number | undefined = undefined;
  private behindAt = -Infinity;

  constructor(private readonly now: () => number = () => performance.now()) {}

  /** Resolves when the request may start. On an idle gateway the wait is nothing. */
  turn(): Promise<void> {
    let batch = this.batches.at(-1);
    if (batch === undefined || batch.size === BATCH) {
      let start!: () => void;
      const turn = new Promise<void>((resolve) => (start = resolve));
      batch = { since: this.now(), turn, start, size: 0 };
      if (this.batches.push(batch) === 1) setImmediate(this.endTurn, batch.since, false);
    }
    batch.size++;
    return batch.turn;
  }

  connected(): void {
    this.hasConnected = true;
  }

  private readonly endTurn = (since: number, hasWorked: boolean): void => {
    const now = this.now();
    if (hasWorked && now - since > TURN_MS) this.width = Math.ceil(this.width / 2);
    else if (hasWorked && now - since < TURN_MS / 2) this.width = Math.min(2 * this.width, MAX_WIDTH);
    this.acceptingMs += Math.min(now - since, MAX_COUNTED_TURN_MS);
    const works = !this.hasConnected || this.acceptingMs >= ACCEPTING_MS;
    this.hasConnected = false;
    if (works) {
      this.acceptingMs = 0;
      for (const batch of this.batches.splice(0, this.width)) batch.start();
      this.judge(now);
    }
    if (this.batches.length > 0) setImmediate(this.endTurn, now, works);
  };

  private judge(now: number): void {
    const delay = this.batches.length < MAX_WIDTH ? 0 : now - (this.batches[0] as Batch).since;
    if (this.maxDelay === 0 || delay <= this.maxDelay) {
      this.lateSince = undefined;
      this.isBehind = false;
    } else if (now - (this.lateSince ??= now) >= GRACE_MS || now - this.behindAt < RELAPSE_MS) {
      this.behindAt = now;
      this.isBehind = true;
    }
  }
}
