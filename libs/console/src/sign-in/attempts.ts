import { GatewayError } from '@sluice/core';

const WINDOW_MS = 60_000;
const PER_CLIENT = 10;
/**
 * The limit for a peer is higher than for a client. A peer may be a proxy for many clients, or one client that forges
 * `x-forwarded-for`.
 */
const PER_PEER = 100;
const MAX_ADDRESSES = 10_000;

export interface Source {
  /** The remote address of the connection. */
  readonly peer: string;
  /** The client address in `x-forwarded-for`, if any. */
  readonly client: string;
}

/**
 * Rate-limits wrong master keys by source address. A rate-limited attempt is not counted, so every lockout ends within
 * a minute.
 */
export class Attempts {
  /** The open windows, oldest first. */
  private readonly windows = new Map<string, { failures: number; readonly endsAt: number }>();

  /** Throws a 429 if the source has reached its limit of failures. */
  check(source: Source, now: number): void {
    for (const [name, max] of limitsOf(source)) {
      const window = this.windows.get(name);
      if (window === undefined || window.failures < max || window.endsAt <= now) continue;
      const retryAfterMs = window.endsAt - now;
      const message = `Too many wrong keys have come from this address. Try again in ${Math.ceil(retryAfterMs / 1000)} s.`;
      throw new GatewayError({ kind: 'request', status: 429, code: 'too_many_attempts', message, retryAfterMs });
    }
  }

  fail(source: Source, now: number): void {
    for (const [name, { endsAt }] of this.windows) {
      if (endsAt > now && this.windows.size < MAX_ADDRESSES) break;
      this.windows.delete(name);
    }
    for (const [name] of limitsOf(source)) {
      const window = this.windows.get(name) ?? { failures: 0, endsAt: now + WINDOW_MS };
      window.failures++;
      this.windows.set(name, window);
    }
  }
}

function limitsOf({ peer, client }: Source): [name: string, max: number][] {
  return [
    [`${peer} ${client.slice(0, 64)}`, PER_CLIENT],
    [peer, PER_PEER],
  ];
}
