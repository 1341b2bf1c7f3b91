import { estimateTokens, estimatedUsage, type Usage } from '@sluice/core';
import { withExtras, type Extras } from './usage-fields';

export interface StreamProgress {
  /** The usage that the provider has reported so far. Some providers report running totals from the start. */
  readonly reported: Usage | undefined;
  readonly finished: boolean;
  readonly contentEvents: number;
  readonly contentLength: number;
  /** The service tier and the hosted tool calls that the stream has shown, which an estimate must keep. */
  readonly extras?: Extras;
}

/** Returns the reported or estimated usage of a stream, or `undefined` if the stream failed before any content. */
export function streamUsage(progress: StreamProgress, estimatedInputTokens: number): Usage | undefined {
  const { reported, finished, contentEvents, contentLength, extras = {} } = progress;
  if (finished && reported !== undefined) return reported;
  if (!finished && contentEvents === 0 && extras.tools === undefined) return undefined;
  const output = Math.max(contentEvents, estimateTokens(contentLength));
  if (reported === undefined) return withExtras(estimatedUsage(estimatedInputTokens, output), extras);
  const most = Math.max(reported.output, output - reported.reasoning);
  return { ...reported, output: most, statedUsd: undefined, estimated: true };
}
