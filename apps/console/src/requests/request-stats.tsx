import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { count, duration, smallUsd } from '../format/numbers';
import { Stats } from '../components/details';

/** A call to an MCP server has no tokens. */
export function CallStats({ request }: { readonly request: Schemas['RequestView'] }): ReactNode {
  const [attempt] = request.attempts;
  return (
    <Stats
      of={{
        Duration: [duration(request.duration_ms), `${duration(request.overhead_ms)} in the gateway`],
        'At the server': [duration(attempt?.duration_ms), attempt ? 'Never retried' : 'Not sent'],
        Cost: [smallUsd(request.cost_usd), request.cost_usd ? "At the tool's price" : 'Nothing billed'],
      }}
    />
  );
}

export function RequestStats({ request }: { readonly request: Schemas['RequestView'] }): ReactNode {
  const { attempts, skipped, usage_estimated, unpriced } = request;
  const priced = usage_estimated
    ? 'From estimated usage'
    : request.cost_usd === null
      ? 'Nothing billed'
      : 'From reported usage';
  return (
    <Stats
      of={{
        Duration: [duration(request.duration_ms), `${duration(request.overhead_ms)} in the gateway`],
        'First token': [duration(request.first_token_ms), request.stream ? 'Streamed' : 'Not streamed'],
        Attempts: [count(attempts.length), `${skipped.length} skipped`],
        'Input tokens': [count(request.input_tokens), `${count(request.cache_read_tokens ?? 0)} cached`],
        'Output tokens': [count(request.output_tokens), `${count(request.reasoning_tokens ?? 0)} reasoning`],
        Cost: [smallUsd(request.cost_usd), unpriced ? 'Some of it has no price' : priced],
      }}
    />
  );
}
