import { GatewayError, addUsage, estimateTokens, estimatedUsage, type Usage } from '@sluice/core';
import type { ClientRequest } from '@sluice/dialects';
import type { Target } from '@sluice/routing';
import { longestResponse } from '../admission/max-cost';
import { Call } from '../call/call';
import { BufferingReader, type ResponseReader } from './response-readers';
import { SplitRequest } from './split-request';

/**
 * The most input tokens to estimate, which is about the largest context window. A provider would have refused a longer
 * prompt, and billed nothing.
 */
const MAX_INPUT_TOKENS = 2 ** 20;

/**
 * A typical generation speed. It is used to estimate the output of a non-streaming response, which shows no tokens
 * until it is complete.
 */
const TOKENS_PER_SECOND = 50;

const STALE_WITHIN_MS = 1000;

/** How far an attempt had come when it failed. */
export interface AttemptProgress {
  /** Absent if no response had begun. */
  readonly reader: ResponseReader | undefined;
  /** True if the provider may have received the whole request. */
  readonly wasSent: boolean;
  /** True if the provider itself reported the failure, with an error status or an error inside a 200. */
  readonly wasRefused: boolean;
  readonly elapsedMs: number;
}

/**
 * Returns the usage to bill for a failed attempt. Where the provider reported none (after a timeout, a disconnect, or a
 * 200 that was cut, too large or unreadable), it is an estimate. Returns `undefined` if the provider cannot have billed.
 */
export function failedAttemptUsage(
  call: Pick<Call, 'isUnmetered' | 'record'>,
  request: ClientRequest,
  target: Target,
  progress: AttemptProgress,
): Usage | undefined {
  const { reader } = progress;
  if (call.isUnmetered) return reader?.usage;
  if (reader instanceof SplitRequest) return withUnfinishedShare(reader, estimate(request, target, progress));
  if (reader?.usage !== undefined || !progress.wasSent || progress.wasRefused) return reader?.usage;
  if (request.expected?.isBatch !== true) return estimate(request, target, progress);
  // The provider may be running a batch whose id never arrived, and nothing can tell what that costs.
  call.record.note({ usage_unmeasured: true });
  return undefined;
}

/** A reused connection that breaks at once had been closed by the provider already, so the request was never read. */
export function wasStale({ code, inconclusive }: GatewayError, elapsedMs: number): boolean {
  return code === 'provider_connection_lost' && inconclusive === true && elapsedMs < STALE_WITHIN_MS;
}

function estimate(request: ClientRequest, target: Target, { reader, elapsedMs }: AttemptProgress): Usage {
  if (request.expected?.usageIfNoResponse !== undefined) return request.expected.usageIfNoResponse;
  const received = estimateTokens(reader instanceof BufferingReader ? reader.receivedBytes : 0);
  const unseen = request.stream ? 0 : Math.floor((elapsedMs / 1000) * TOKENS_PER_SECOND) * (request.choices ?? 1);
  return estimatedUsage(
    Math.min(request.estimatedInputTokens, MAX_INPUT_TOKENS),
    Math.min(Math.max(received, unseen), request.outputCap ?? Infinity, longestResponse(target)),
  );
}

/** Adds the unfinished parts' share of the whole request's estimate to what the finished parts reported. */
function withUnfinishedShare({ usage: reported, unfinishedShare }: SplitRequest, whole: Usage): Usage | undefined {
  if (unfinishedShare === 0) return reported;
  const part = estimatedUsage(Math.ceil(whole.input * unfinishedShare), 0);
  return reported === undefined ? part : addUsage(reported, part);
}
