import type { ClientRequest, ExpectedUsage } from '@sluice/dialects';
import type { Demand } from '@sluice/limits';

/**
 * The resources that a scanned request asks for. The demand outlives the request's body, which is dropped when a stream
 * starts.
 */
export interface CallDemand extends Demand {
  readonly serviceTier: string | undefined;
  readonly expected: ExpectedUsage | undefined;
  /** True for a batch or a background response, which the provider goes on running after it has responded. */
  readonly isJob: boolean;
}

export type ScannedRequest = Omit<ClientRequest, 'plan'>;

/** An unmetered request demands no tokens, whatever its size. */
export function demandOf(request: ScannedRequest, isUnmetered: boolean): CallDemand {
  const { expected } = request;
  return {
    inputTokens: isUnmetered ? 0 : request.estimatedInputTokens,
    outputCap: isUnmetered ? 0 : request.outputCap,
    batch: expected?.isBatch
      ? { inputTokens: expected.usage.input * expected.times, outputTokens: expected.usage.output * expected.times }
      : undefined,
    serviceTier: request.serviceTier,
    expected,
    isJob: request.isJob ?? false,
  };
}

/** Returns the description of a request that uses no tokens. */
export function withoutTokens(model: string): ScannedRequest {
  return { model, estimatedInputTokens: 0, stream: false, outputCap: 0, endUser: undefined };
}

export const NO_DEMAND: CallDemand = demandOf(withoutTokens(''), true);
