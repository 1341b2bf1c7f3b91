export type BreakerState = 'closed' | 'half-open' | 'open';

export interface BreakerSettings {
  /** The number of consecutive failures that opens a breaker. With zero, a breaker never opens. */
  readonly breakerFailures: number;
  readonly breakerCooldown: number;
}

/** The wait that is reported to other requests while a probe is in flight. */
const PROBE_WAIT_MS = 1000;

/** A circuit breaker keeps requests away from a failing target. After a cooldown, it admits one request as a probe. */
export class Breaker {
  private failures = 0;
  private openUntil: number | undefined = undefined;
  /** The time until which the current probe keeps other requests out. */
  private probeUntil = 0;

  constructor(private readonly onChange: (state: 'open' | 'closed') => void) {}

  state(now: number): BreakerState {
    if (this.openUntil === undefined) return 'closed';
    return now < this.openUntil ? 'open' : 'half-open';
  }

  /** Returns the time until the breaker will admit a request. */
  waitMs(now: number): number {
    if (this.openUntil === undefined) return 0;
    return Math.max(this.openUntil - now, now < this.probeUntil ? PROBE_WAIT_MS : 0);
  }

  /**
   * Admits a request, once `waitMs` is zero. Returns true if the request is a probe, which must call `endProbe`.
   * If a probe takes longer than a cooldown, as a long response can, a second probe is admitted.
   */
  admit(now: number, settings: BreakerSettings): boolean {
    if (this.openUntil === undefined) return false;
    this.probeUntil = now + settings.breakerCooldown;
    return true;
  }

  endProbe(): void {
    this.probeUntil = 0;
  }

  /** While the breaker is open, only a probe's success or failure counts. Other results are from older requests. */
  succeed(wasProbe: boolean): void {
    if (this.openUntil !== undefined) {
      if (!wasProbe) return;
      this.openUntil = undefined;
      this.onChange('closed');
    }
    this.failures = 0;
  }

  fail(now: number, wasProbe: boolean, settings: BreakerSettings): void {
    const wasOpen = this.openUntil !== undefined;
    if (settings.breakerFailures === 0) return this.succeed(true);
    if (wasOpen ? !wasProbe : ++this.failures < settings.breakerFailures) return;
    this.openUntil = now + settings.breakerCooldown;
    if (!wasOpen) this.onChange('open');
  }
}
