import { performance } from 'node:perf_hooks';
import { Injectable } from '@nestjs/common';
import { GatewayError, formatSize, type BodySizeLimit } from '@sluice/core';
import type { Limited } from './principal-counters';

/** After decompression. Reading a smaller body costs too little to matter. */
const LARGE_BODY = 2 ** 20;
const PAUSE_MS_PER_BYTE = 1000 / (4 * 2 ** 20);

/** A client may make mistakes in this much before any pause, since it will send the corrected request at once. */
const MISTAKES_MS = 32 * 2 ** 20 * PAUSE_MS_PER_BYTE;

/**
 * A refused request counts against no limit, though its body had to be read to know its tokens, its cost or its fault.
 * So after a large body is refused, a caller that has limits waits a second for each 4 MiB of it before another is read.
 */
@Injectable()
export class RefusedBodies {
  private readonly owedUntil = new WeakMap<Limited, number>();
  private readonly pausedUntil = new WeakMap<Limited, number>();

  note(caller: Limited, bytes: number, { kind }: GatewayError): void {
    if (bytes <= LARGE_BODY || (kind !== 'rate_limit' && kind !== 'request')) return;
    const until = Math.max(this.owedUntil.get(caller) ?? 0, performance.now()) + bytes * PAUSE_MS_PER_BYTE;
    this.owedUntil.set(caller, until);
    this.pausedUntil.set(
      caller,
      Math.max(this.pausedUntil.get(caller) ?? 0, kind === 'request' ? until - MISTAKES_MS : until),
    );
  }

  pauseOf(caller: Limited): BodySizeLimit | undefined {
    const retryAfterMs = (this.pausedUntil.get(caller) ?? 0) - performance.now();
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
