import { performance } from 'node:perf_hooks';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { GatewayError, formatSize, type BodySizeLimit } from '@sluice/core';

/** The size, after decompression, above which a body is large. Reading a smaller body costs too little to matter. */
const LARGE_BODY = 2 ** 20;
const PAUSE_MS_PER_BYTE = 1000 / (4 * 2 ** 20);

/** Allows 32 MiB of invalid requests before any pause, since a client sends the corrected request at once. */
const INVALID_REQUEST_ALLOWANCE_MS = 32 * 2 ** 20 * PAUSE_MS_PER_BYTE;

/** The number of credentials whose pauses are remembered. A pause lasts only seconds. */
const MAX_PAUSES = 10_000;

/**
 * Throttles large bodies that get refused. A refused request counts against no limit, although its body had to be read
 * to find its tokens, its cost or its error. So after a large body is refused, a principal that has limits must wait
 * one second for each 4 MiB of it before another large body is read.
 */
@Injectable()
export class RefusedBodies {
  private readonly pauses = new LRUCache<string, { owedUntil: number; pausedUntil: number }>({
    maxSize: MAX_PAUSES,
    sizeCalculation: () => 1,
  });

  note(keyId: string, bytes: number, { kind }: GatewayError): void {
    if (bytes <= LARGE_BODY || (kind !== 'rate_limit' && kind !== 'request')) return;
    const old = this.pauses.get(keyId) ?? { owedUntil: 0, pausedUntil: 0 };
    const owedUntil = Math.max(old.owedUntil, performance.now()) + bytes * PAUSE_MS_PER_BYTE;
    const until = kind === 'request' ? owedUntil - INVALID_REQUEST_ALLOWANCE_MS : owedUntil;
    this.pauses.set(keyId, { owedUntil, pausedUntil: Math.max(old.pausedUntil, until) });
  }

  pauseOf(keyId: string): BodySizeLimit | undefined {
    const retryAfterMs = (this.pauses.peek(keyId)?.pausedUntil ?? 0) - performance.now();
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
