import { gzipSync } from 'node:zlib';
import { KINDS } from '../mcp/tool-calls';
import { HUNG, isOk, type HttpResult, type Call } from './call';
import { realtimeSession } from './realtime-session';
import type { SeededRandom } from './seeded-random';
import { DIALECTS, bodyOf, isSuccess, pathOf, reportsError, fillerText, type Prompt } from './requests';
import { temporaryModel, type CallKind } from './steady-config';
import { PROVIDER_DIALECT_NAMES } from './upstreams';

export interface ScenarioContext {
  readonly random: SeededRandom;
  readonly generation: number;
  readonly timeoutMs: number;
}

/** A request, with the check that its response must pass. */
export interface TestRequest {
  readonly call: Omit<Call, 'origin' | 'agent'>;
  /** Replaces the plain HTTP request. */
  readonly transport?: (call: Call) => Promise<HttpResult>;
  readonly isExpected: (response: HttpResult) => boolean;
  /** The number of provider calls beyond the one that the ledger records as an attempt. */
  readonly extraCalls?: number;
}

export interface Scenario {
  readonly name: string;
  readonly weight: number;
  readonly build: (context: ScenarioContext) => TestRequest;
}

const CONTACT = 'Write to ada@example.com.';
const TOOLS = [{ type: 'function', function: { name: 'look', parameters: { type: 'object', properties: {} } } }];
const STATUSES = [400, 401, 402, 403, 404, 408, 413, 429, 500, 502, 503, 529];

function prompt({ random }: ScenarioContext, callKind: CallKind, more: Partial<Prompt> = {}): Prompt {
  const model = `${callKind}-${random.pick(PROVIDER_DIALECT_NAMES)}${random.pick(['', '', '', '-guarded', '-cached'])}`;
  const text = `${random.below(1e9)}th. ${fillerText(random.pick([0, 0, 200, 3000]))}`;
  const script = `tokens=${1 + random.below(40)}`;
  return { dialect: random.pick(DIALECTS), model, stream: random.below(2) === 0, text, script, ...more };
}

const callOf = (request: Prompt): TestRequest['call'] & { body: Buffer } => ({
  path: pathOf(request),
  body: bodyOf(request),
  keep: 16_384,
});

function healthy(context: ScenarioContext, more: Partial<Prompt> = {}): TestRequest & { call: { body: Buffer } } {
  const request = prompt(context, 'healthy', more);
  return { call: callOf(request), isExpected: (response) => isSuccess(response, request) };
}

/** Returns a request that the provider fails. The client must receive a complete response that reports the error. */
function faulty(context: ScenarioContext, script: string): TestRequest {
  const request = prompt(context, 'faulty', { script });
  return { call: callOf(request), isExpected: (response) => response.failure === undefined && reportsError(response) };
}

/** Returns a request that the client abandons. The outcome depends on a race, so the request only has to end. */
function abandoned(
  context: ScenarioContext,
  more: Partial<Prompt>,
  behaviour: Pick<Call, 'write' | 'onResponse'>,
): TestRequest {
  return {
    call: { ...callOf(prompt(context, 'abandoned', more)), ...behaviour },
    isExpected: ({ failure }) => failure !== HUNG,
  };
}

function disconnectAfter(ms: number, share = 1): Pick<Call, 'write'> {
  return {
    write: (outgoing, body) => {
      outgoing.write(body.subarray(0, Math.floor(body.length * share)));
      setTimeout(() => outgoing.destroy(), ms);
    },
  };
}

function guarded(context: ScenarioContext): TestRequest {
  const model = `healthy-${context.random.pick(PROVIDER_DIALECT_NAMES)}-guarded`;
  const { call, isExpected } = healthy(context, { model, text: CONTACT, script: 'echo=1', stream: false });
  return { call, isExpected: (response) => isExpected(response) && /Write to \[/.test(response.text) };
}

function compressed(context: ScenarioContext): TestRequest {
  const { call, isExpected } = healthy(context, { text: fillerText(50_000) });
  return { call: { ...call, body: gzipSync(call.body), headers: { 'content-encoding': 'gzip' } }, isExpected };
}

function toolCalls(context: ScenarioContext): TestRequest {
  const { call, isExpected } = healthy(context, { dialect: 'chat', script: 'calls=2' });
  const body = Buffer.from(JSON.stringify({ ...(JSON.parse(call.body.toString()) as object), tools: TOOLS }));
  return {
    call: { ...call, body },
    isExpected: (response) => isExpected(response) && response.text.includes('tool_calls'),
  };
}

function embeddings({ random }: ScenarioContext): TestRequest {
  const input = Array.from({ length: 1 + random.below(8) }, () => `Text ${random.below(50)}`);
  const fields = { model: random.pick(['embed-chat', 'embed-chat', 'embed-bedrock']), input };
  const body = Buffer.from(JSON.stringify({ ...fields, encoding_format: random.pick(['float', 'base64']) }));
  // Titan takes one text per call, so the gateway makes a call for each input.
  const extraCalls = fields.model === 'embed-bedrock' ? input.length - 1 : 0;
  return { call: { path: '/v1/embeddings', body }, isExpected: isOk, extraCalls };
}

function mcpCall({ random }: ScenarioContext): TestRequest {
  const text = `Echo ${random.below(1e9)}`;
  const params = { name: `${random.pick(KINDS)}__echo`, arguments: { text } };
  const body = Buffer.from(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }));
  return { call: { path: '/mcp', body }, isExpected: (response) => isOk(response) && response.text.includes(text) };
}

function realtime(callKind: CallKind, script: string, lastEvent: string): TestRequest {
  const item = { type: 'message', role: 'user', content: [{ type: 'input_text', text: `Hello [fake: ${script}]` }] };
  const body = Buffer.from(JSON.stringify({ type: 'conversation.item.create', item }));
  return {
    call: { path: `/v1/realtime?model=${callKind}-voice`, body },
    transport: (call) => realtimeSession(call, lastEvent),
    isExpected: (response) => isOk(response) && response.text.includes(`"${lastEvent}"`),
  };
}

function refused(context: ScenarioContext): TestRequest {
  const { call } = healthy(context);
  const [status, change] = context.random.pick<[number, Partial<Call>]>([
    [400, { body: call.body.subarray(0, -2) }],
    [401, { key: `sk-wrong-${context.random.below(1e9)}` }],
    [404, healthy(context, { model: `unknown-${context.random.below(1e9)}` }).call],
  ]);
  return { call: { ...call, ...change }, isExpected: (response) => response.status === status };
}

function stalledSender(context: ScenarioContext): TestRequest {
  const write: Call['write'] = (outgoing, body) => {
    outgoing.on('response', (incoming) => incoming.once('data', () => outgoing.destroy())).write(body.subarray(0, 9));
  };
  return { call: abandoned(context, {}, { write }).call, isExpected: ({ status }) => status === 408 };
}

/** Returns a request whose client stops reading. The response is larger than the socket buffers. */
function stalledReader(context: ScenarioContext): TestRequest {
  const onResponse: Call['onResponse'] = (incoming) => {
    incoming.pause();
    setTimeout(() => incoming.resume(), 3 * context.timeoutMs);
  };
  return abandoned(
    context,
    { model: 'abandoned-chat', dialect: 'chat', stream: true, script: 'tokens=60000' },
    { onResponse },
  );
}

const scenario = (name: string, weight: number, build: Scenario['build']): Scenario => ({ name, weight, build });
const pickDialect = ({ random }: ScenarioContext): string => random.pick(PROVIDER_DIALECT_NAMES);

/** The traffic mix. The weights add up to about a thousand. */
export const SCENARIOS: readonly Scenario[] = [
  scenario('stalled reader', 1, stalledReader),
  scenario('stalled sender', 10, stalledSender),
  scenario('provider stalls', 15, (s) => faulty(s, `stall=${s.random.below(8)}`)),
  scenario('provider never responds', 5, (s) => faulty(s, 'latency=600000')),
  scenario('provider refuses', 40, (s) => faulty(s, `status=${s.random.pick(STATUSES)}`)),
  scenario('provider asks for a wait', 5, (s) => faulty(s, `status=429 retry_after=${s.random.pick([0, 1])}`)),
  scenario('provider cuts', 25, (s) => faulty(s, `cut=${s.random.below(8)}`)),
  scenario('provider sends an error', 25, (s) => faulty(s, `error=${s.random.below(8)}`)),
  scenario('fallback', 20, (s) => healthy(s, { model: `fallback-${pickDialect(s)}` })),
  scenario('small', 340, (s) => healthy(s)),
  scenario('paced', 50, (s) => healthy(s, { stream: true, script: `tokens=30 pace=${s.random.pick([5, 40])}` })),
  scenario('long conversation', 30, (s) =>
    healthy(s, { history: s.random.below(200), text: fillerText(s.random.below(200_000)) }),
  ),
  scenario('megabytes', 3, (s) => healthy(s, { text: fillerText(1e6 + s.random.below(3e6)) })),
  // This starts the worker thread during the warm-up, so that its timer and descriptors are not taken for a leak.
  scenario('translated megabytes', 1, (s) =>
    healthy(s, { dialect: 'chat', model: 'healthy-anthropic', text: fillerText(1.5e6) }),
  ),
  scenario('compressed', 15, compressed),
  scenario('tool calls', 30, toolCalls),
  scenario('repeated', 60, (s) =>
    healthy(s, { model: `healthy-${pickDialect(s)}-cached`, text: 'Again', script: 'latency=20' }),
  ),
  scenario('redacted', 40, guarded),
  scenario('new model', 40, (s) => healthy(s, { model: temporaryModel(s.generation) })),
  scenario('embeddings', 50, embeddings),
  scenario('MCP call', 40, mcpCall),
  scenario('realtime', 15, (s) => realtime('healthy', `tokens=${1 + s.random.below(40)}`, 'response.done')),
  scenario('disconnects in a realtime response', 5, () =>
    realtime('abandoned', 'tokens=40 pace=10', 'response.created'),
  ),
  scenario('refused', 30, refused),
  scenario('disconnects while sending', 20, (s) =>
    abandoned(s, {}, disconnectAfter(s.random.below(20), s.random.pick([0, 0.5]))),
  ),
  scenario('disconnects at once', 25, (s) => abandoned(s, {}, disconnectAfter(s.random.below(6)))),
  scenario('disconnects while waiting', 25, (s) =>
    abandoned(s, { script: 'latency=2000' }, disconnectAfter(20 + s.random.below(1500))),
  ),
  scenario('disconnects in a stream', 30, (s) =>
    abandoned(s, { stream: true, script: 'tokens=40 pace=10' }, disconnectAfter(s.random.below(450))),
  ),
  scenario('disconnects in a large response', 3, (s) =>
    abandoned(s, { stream: false, script: 'tokens=50000' }, { onResponse: (incoming) => incoming.destroy() }),
  ),
];
