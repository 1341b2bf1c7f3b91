import { unusableFinish } from '../errors/response-errors';
import type { Finish } from '../neutral/reply';

const FINISHES: ReadonlyMap<string, Finish> = new Map([
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  // The turn is unfinished, and no other dialect can ask for the rest of it.
  ['pause_turn', 'length'],
  ['refusal', 'content_filter'],
  ['content_filtered', 'content_filter'],
  ['guardrail_intervened', 'content_filter'],
]);

const FAILURES = new Set(['malformed_tool_use', 'malformed_model_output', 'schema_enforcement_failed']);

/** Converts a stop reason of Anthropic or Bedrock, which use similar names. Throws if the reason is a failure. */
export function finishFor(stopReason: string): Finish {
  if (FAILURES.has(stopReason)) throw unusableFinish(stopReason);
  return FINISHES.get(stopReason) ?? 'stop';
}
