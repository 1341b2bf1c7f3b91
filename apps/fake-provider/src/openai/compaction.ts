import type { Handler } from '../call';
import { toPlan } from '../plan';
import { readResponses } from './responses-reader';
import { encryptedReasoning } from './responses-reasoning';

/** Responds with one compaction item, which only this provider accepts back. */
export const compact: Handler = (call, incoming) => {
  const { script, inputTokens, outputTokens } = toPlan(readResponses(incoming), incoming);
  const suffix = incoming.digest.slice(0, 48);
  const body = JSON.stringify({
    id: `resp_${suffix}`,
    object: 'response.compaction',
    created_at: 1_700_000_000,
    output: [{ id: `cmp_${suffix}`, type: 'compaction', encrypted_content: encryptedReasoning(incoming.signer) }],
    usage: {
      input_tokens: inputTokens,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: outputTokens,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: inputTokens + outputTokens,
    },
  });
  return call.respondAfter(script.latency, script, () => call.sendJson(body, script, inputTokens, outputTokens));
};
