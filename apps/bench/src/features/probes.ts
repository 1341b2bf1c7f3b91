import type { Target } from '../target';
import { chat, send } from './chat';
import { fieldsOf, type Workload } from './workloads';

/** Rejects unless a feature acts on requests like the workload's. */
export type Probe = (target: Target, workload: Workload) => Promise<void>;

const TOOLS = [{ type: 'function', function: { name: 'look', parameters: { type: 'object' } } }];
const CALL = { id: 'call_1', type: 'function', function: { name: 'look', arguments: '{}' } };

/** Sends a request for each mark, and expects `x-sluice-cache` of the last to be `result`. `null` is no header. */
export function cacheSays(result: string | null, marks: readonly string[]): Probe {
  return async (target, workload) => {
    let said: string | null = null;
    for (const mark of marks) said = (await chat(target, fieldsOf(workload, mark))).headers.get('x-sluice-cache');
    if (said !== result) throw new Error(`x-sluice-cache was ${said ?? 'absent'}, not ${result ?? 'absent'}.`);
  };
}

/** Sends a request, with any more `fields`, and expects a header of its answer to be `wanted`. `null` is no header. */
export function headerIs(name: string, wanted: string | null, fields: object = {}): Probe {
  return async (target, workload) => {
    const said = (await chat(target, { ...fieldsOf(workload), ...fields })).headers.get(name);
    if (said !== wanted) throw new Error(`${name} was ${said ?? 'absent'}, not ${wanted ?? 'absent'}.`);
  };
}

/** The `sluice` target's key, with a budget that no run reaches but one request can ask to exceed. */
export const GRANT = {
  name: 'bench',
  rpm: 1e7,
  tpm: 1e11,
  max_concurrent: 1e4,
  budget: { usd: 9000, period: 'month' },
};

/** At $0.60 a million, these tokens would cost $9,600. */
const budgetRefuses: Probe = async (target, workload) => {
  const reply = await send(target, { ...fieldsOf(workload), max_tokens: 1e9, n: 16 });
  if (!(await reply.text()).includes('insufficient_quota'))
    throw new Error(`A request beyond the budget was answered ${reply.status}.`);
};

export const IS_LIMITED: readonly Probe[] = [
  headerIs('x-ratelimit-limit-requests', `${GRANT.rpm}`),
  headerIs('x-ratelimit-limit-tokens', `${GRANT.tpm}`),
  budgetRefuses,
];

export function metricsHave(line: string): Probe {
  return async ({ baseUrl }) => {
    const lines = (await (await fetch(new URL('/metrics', baseUrl))).text()).split('\n');
    if (!lines.includes(line)) throw new Error(`The metrics lack the line ${line}.`);
  };
}

/** The provider echoes a tool's result. Had the sample reached it, the answer would hold it or have been redacted. */
export function promptBecomes(sample: string, wanted: string): Probe {
  return async (target, { history, stream }) => {
    const messages = [
      ...history,
      { role: 'user', content: 'Look.' },
      { role: 'assistant', tool_calls: [CALL] },
      { role: 'tool', tool_call_id: CALL.id, content: sample },
    ];
    const { headers, text } = await chat(target, { stream, tools: TOOLS, messages });
    const said = headers.get('x-sluice-guardrails') ?? '';
    if (!text.includes(wanted) || said.includes('output=') || said.includes('input=') === (sample === wanted))
      throw new Error(`${sample} in a prompt did not reach the provider as ${wanted}.`);
  };
}

/** The provider is scripted to say the sample in a tool call. The script is in base64, which hides it on the way in. */
export function answerBecomes(sample: string, wanted: string): Probe {
  return async (target, { history, stream }) => {
    const args = Buffer.from(JSON.stringify({ text: sample })).toString('base64url');
    const messages = [...history, { role: 'user', content: `[fake: calls=1 args=${args}]` }];
    const { text } = await chat(target, { stream, tools: TOOLS, messages });
    if (!text.includes(wanted)) throw new Error(`${sample} in an answer did not reach the client as ${wanted}.`);
  };
}

export function redactsBothWays(sample: string, replacement: string): Probe[] {
  return [promptBecomes(sample, replacement), answerBecomes(sample, replacement)];
}
