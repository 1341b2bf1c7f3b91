import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { GatewayError } from '@sluice/core';
import type { Call } from '@sluice/inference';

const WINDOW_MS = 60_000;

/** Limits the messages that no account's limits cover, such as lists, since each makes work for a server. */
@Injectable()
export class ControlRate {
  private readonly windows = new LRUCache<string, { count: number }>({ max: 10_000, ttl: WINDOW_MS });

  /** Throws a 429 if the credential has sent this replica too many. */
  count({ principal: { keyId }, settings: { mcpControlRpm } }: Call): void {
    const window = this.windows.get(keyId);
    if (window === undefined) return void this.windows.set(keyId, { count: 1 });
    if (++window.count <= mcpControlRpm) return;
    const message = `This key has sent more than ${mcpControlRpm} MCP messages other than calls in a minute.`;
    const retryAfterMs = this.windows.getRemainingTTL(keyId);
    throw new GatewayError({ kind: 'rate_limit', status: 429, code: 'rate_limit_exceeded', message, retryAfterMs });
  }
}
