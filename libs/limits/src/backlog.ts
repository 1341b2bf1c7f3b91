import { performance } from 'node:perf_hooks';

/** The number of requests in a batch, which share one promise. */
const BATCH = 8;

/** The most batches that start in one event loop turn. No load is shed while fewer than this many are waiting. */
const MAX_BATCHES_PER_TURN = 8;

/** Fewer batches start after a turn that took longer than this, and more after a turn that took under half of it. */
const TURN_MS = 100;

/** Shedding starts only after waits have been excessive for this long, so a short burst or pause sheds nothing. */
const GRACE_MS = 1500;

/** Excessive waits this soon after shedding count as the same overload, and get no grace period. */
const RELAPSE_MS = 5000;

/**
 * Node accepts one connection per event loop turn, and connections that it has not accepted can be neither seen nor
 * shed. Requests are therefore deferred for up to this long while new connections keep arriving. Each turn counts as at
 * most `MAX_COUNTED_TURN_MS`, since other work may have made it long.
 */
const ACCEPTING_MS = 100;
const MAX_COUNTED_TURN_MS = 2;

/**
 * A primary process hands a worker one connection at a time, and waits for the worker to confirm it. A saturated worker
 * therefore waits this long for the next one, or the queue would build up in the primary, where nothing sheds it. After
 * waiting in vain, it does not wait again for `HANDOVER_REST_MS`.
 */
const HANDOVER_MS = 20;
const HANDOVER_REST_MS = 200;

interface Batch {
  readonly since: number;
  readonly turn: Promise<void>;
  readonly start: () => void;
  size: number;
}

/**
 * The requests that are waiting for the event loop. A limited number start at the end of each turn, so that turns stay
 * short and health probes get through. Their waiting time shows whether the CPU is keeping up.
 */
export class Backlog {
  /** The longest acceptable wait, in milliseconds. Zero disables load shedding. */
  maxDelay = 0;
  /** True if load should be shed. The flag is set only while requests are waiting, so no timer has to clear it. */
  isBehind = false;
  private readonly batches: Batch[] = [];
  private batchesPerTurn = 1;
  private hasConnected = false;
  private acceptingMs = 0;
  /** The time until which the next connection from the primary is waited for, or was last waited for. */
  private handoverUntil = -Infinity;
  private lateSince: number | undefined = undefined;
  private behindAt = -Infinity;

  constructor(private readonly now: () => number = () => performance.now()) {}

  /** Resolves when the request may start. On an idle gateway the wait is negligible. */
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

  /** `mayHaveMore` is true if a primary process may be holding further connections for this saturated worker. */
  connected(mayHaveMore = false): void {
    this.hasConnected = true;
    if (!mayHaveMore) return;
    const now = this.now();
    const isResting = now > this.handoverUntil && now < this.handoverUntil + HANDOVER_REST_MS;
    if (!isResting) this.handoverUntil = now + HANDOVER_MS;
  }

  private readonly endTurn = (since: number, hasWorked: boolean): void => {
    const now = this.now();
    if (hasWorked && now - since > TURN_MS) this.batchesPerTurn = Math.ceil(this.batchesPerTurn / 2);
    else if (hasWorked && now - since < TURN_MS / 2)
      this.batchesPerTurn = Math.min(2 * this.batchesPerTurn, MAX_BATCHES_PER_TURN);
    this.acceptingMs += Math.min(now - since, MAX_COUNTED_TURN_MS);
    const isAccepting = this.hasConnected || now < this.handoverUntil;
    const startsWork = !isAccepting || this.acceptingMs >= ACCEPTING_MS;
    // A wait that was cut short has not been in vain.
    if (isAccepting && startsWork) this.handoverUntil = -Infinity;
    this.hasConnected = false;
    if (startsWork) {
      this.acceptingMs = 0;
      for (const batch of this.batches.splice(0, this.batchesPerTurn)) batch.start();
      this.updateIsBehind(now);
    }
    if (this.batches.length > 0) setImmediate(this.endTurn, now, startsWork);
  };

  private updateIsBehind(now: number): void {
    const delay = this.batches.length < MAX_BATCHES_PER_TURN ? 0 : now - (this.batches[0] as Batch).since;
    if (this.maxDelay === 0 || delay <= this.maxDelay) {
      this.lateSince = undefined;
      this.isBehind = false;
    } else if (now - (this.lateSince ??= now) >= GRACE_MS || now - this.behindAt < RELAPSE_MS) {
      this.behindAt = now;
      this.isBehind = true;
    }
  }
}
