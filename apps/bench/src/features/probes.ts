import { KEY_POLICY } from '../policies';
import type { Target } from '../target';
import { chat, send } from './chat';
import { fieldsOf, type Workload } from './workloads';

/** A check that rejects unless a feature takes effect on requests like the workload's. */
export type Probe = (target: Target, workload: Workload) => Promise<void>;

const TOOLS = [{ type: 'function', function: { name: 'look', parameters: { type: 'object' } } }];
const CALL = { id: 'call_1', type: 'function', function: { name: 'look', arguments: '{}' } };

/** Sends one request for each suffix, and expects the last `x-sluice-cache` to be `result` (`null` for no header). */
export function expectCacheResult(result: string | null, suffixes: readonly string[]): Probe {
  return async (target, workload) => {
    let actual: string | null = null;
    for (const suffix of suffixes)
      actual = (await chat(target, fieldsOf(workload, suffix))).headers.get('x-sluice-cache');
    if (actual !== result) throw new Error(`x-sluice-cache was ${actual ?? 'absent'}, not ${result ?? 'absent'}.`);
  };
}

/** Sends a request with the extra `fields`, and expects the response header `name` to be `wanted` (`null` for none). */
export function expectHeader(name: string, wanted: string | null, fields: object = {}): Probe {
  return async (target, workload) => {
    const actual = (await chat(target, { ...fieldsOf(workload), ...fields })).headers.get(name);
    if (actual !== wanted) throw new Error(`${name} was ${actual ?? 'absent'}, not ${wanted ?? 'absent'}.`);
  };
}

/** Expects a request over the budget to be rejected. At $0.60 a million, the requested tokens would cost $9,600. */
const expectBudgetRejection: Probe = async (target, workload) => {
  const reply = await send(target, { ...fieldsOf(workload), max_tokens: 1e5, n: 16e4 });
  if (!(await reply.text()).includes('insufficient_quota'))
    throw new Error(`A request beyond the budget was answered ${reply.status}.`);
};

export const LIMIT_PROBES: readonly Probe[] = [
  expectHeader('x-ratelimit-limit-requests', `${KEY_POLICY.rpm}`),
  expectHeader('x-ratelimit-limit-tokens', `${KEY_POLICY.tpm}`),
  expectBudgetRejection,
];

export function expectMetric(line: string): Probe {
  return async ({ baseUrl }) => {
    const lines = (await (await fetch(new URL('/metrics', baseUrl))).text()).split('\n');
    if (!lines.includes(line)) throw new Error(`The metrics lack the line ${line}.`);
  };
}

/**
 * Expects `sample` in a prompt to reach the provider as `wanted`. The provider echoes a tool result, so if the sample
 * had reached it, the response would contain the sample or report an output redaction.
 */
export function expectInPrompt(sample: string, wanted: string): Probe {
  return async (target, { history, stream }) => {
    const messages = [
      ...history,
      { role: 'user', content: 'Look.' },
      { role: 'assistant', tool_calls: [CALL] },
      { role: 'tool', tool_call_id: CALL.id, content: sample },
    ];
    const { headers, text } = await chat(target, { stream, tools: TOOLS, messages });
    const actual = headers.get('x-sluice-guardrails') ?? '';
    if (!text.includes(wanted) || actual.includes('output=') || actual.includes('input=') === (sample === wanted))
      throw new Error(`${sample} in a prompt did not reach the provider as ${wanted}.`);
  };
}

/**
 * Expects `sample` in a response to reach the client as `wanted`. The provider is scripted to put the sample in a tool
 * call. The script carries it in base64, which hides it from input guardrails.
 */
export function expectInResponse(sample: string, wanted: string): Probe {
  return async (target, { history, stream }) => {
    const args = Buffer.from(JSON.stringify({ text: sample })).toString('base64url');
    const messages = [...history, { role: 'user', content: `[fake: calls=1 args=${args}]` }];
    const { text } = await chat(target, { stream, tools: TOOLS, messages });
    if (!text.includes(wanted)) throw new Error(`${sample} in an answer did not reach the client as ${wanted}.`);
  };
}

export function expectRedaction(sample: string, replacement: string): Probe[] {
  return [expectInPrompt(sample, replacement), expectInResponse(sample, replacement)];
}
