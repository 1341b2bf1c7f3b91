/** Limits an action, such as logging a warning that would otherwise repeat, to once in each interval. */
export class Throttle {
  private allowedAt = -Infinity;

  constructor(private readonly intervalMs: number) {}

  /** Returns true on the first call, and then only when the interval has passed since it last returned true. */
  allow(): boolean {
    if (Date.now() - this.allowedAt < this.intervalMs) return false;
    this.allowedAt = Date.now();
    return true;
  }
}
