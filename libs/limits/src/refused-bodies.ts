import { performance } from 'node:perf_hooks';
import { Injectable } from '@nestjs/common';
import { GatewayError, formatSize, type BodySizeLimit } from '@sluice/core';
import type { LimitedPrincipal } from './principal-counters';

/** The size, after decompression, above which a body is large. Reading a smaller body costs too little to matter. */
const LARGE_BODY = 2 ** 20;
const PAUSE_MS_PER_BYTE = 1000 / (4 * 2 ** 20);

/** Allows 32 MiB of invalid requests before any pause, since a client sends the corrected request at once. */
const INVALID_REQUEST_ALLOWANCE_MS = 32 * 2 ** 20 * PAUSE_MS_PER_BYTE;

/**
 * Throttles large bodies that get refused. A refused request counts against no limit, although its body had to be read
 * to find its tokens, its cost or its error. So after a large body is refused, a principal that has limits must wait
 * one second for each 4 MiB of it before another large body is read.
 */
@Injectable()
export class RefusedBodies {
  private readonly owedUntil = new WeakMap<LimitedPrincipal, number>();
  private readonly pausedUntil = new WeakMap<LimitedPrincipal, number>();

  note(principal: LimitedPrincipal, bytes: number, { kind }: GatewayError): void {
    if (bytes <= LARGE_BODY || (kind !== 'rate_limit' && kind !== 'request')) return;
    const until = Math.max(this.owedUntil.get(principal) ?? 0, performance.now()) + bytes * PAUSE_MS_PER_BYTE;
    this.owedUntil.set(principal, until);
    this.pausedUntil.set(
      principal,
      Math.max(this.pausedUntil.get(principal) ?? 0, kind === 'request' ? until - INVALID_REQUEST_ALLOWANCE_MS : until),
    );
  }

  pauseOf(principal: LimitedPrincipal): BodySizeLimit | undefined {
    const retryAfterMs = (this.pausedUntil.get(principal) ?? 0) - performance.now();
    if (retryAfterMs <= 0) return undefined;
    const message = `A large request of this key has just been refused, so bodies over ${formatSize(LARGE_BODY)} are not being read. Please try again in ${Math.ceil(retryAfterMs / 1000)}s.`;
    const fields = {
      kind: 'rate_limit',
      status: 429,
      code: 'rate_limit_exceeded',
      message,
      retryAfterMs,
      statesRetryDelay: true,
    } as const;
    return { maxSize: LARGE_BODY, refusal: new GatewayError(fields) };
  }
}
