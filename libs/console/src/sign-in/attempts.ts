import { GatewayError } from '@sluice/core';

const WINDOW_MS = 60_000;
const PER_CLIENT = 10;
/** A peer may be a proxy for many clients, or one client that makes up what it forwards. */
const PER_PEER = 100;
const MAX_ADDRESSES = 10_000;

export interface Source {
  /** The other end of the connection. */
  readonly peer: string;
  /** The address that it says it forwards for, if any. */
  readonly client: string;
}

/** Counts wrong keys by where they come from. A refused attempt is not counted, so every wait ends within a minute. */
export class Attempts {
  /** Oldest first. */
  private readonly windows = new Map<string, { failures: number; readonly endsAt: number }>();

  /** Throws a 429 if it has had its share. */
  check(source: Source, now: number): void {
    for (const [name, most] of limitsOf(source)) {
      const window = this.windows.get(name);
      if (window === undefined || window.failures < most || window.endsAt <= now) continue;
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

function limitsOf({ peer, client }: Source): [name: string, most: number][] {
  return [
    [`${peer} ${client.slice(0, 64)}`, PER_CLIENT],
    [peer, PER_PEER],
  ];
}
