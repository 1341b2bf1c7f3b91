import { ByteList, GatewayError } from '@sluice/core';
import { CLIENT_DIALECTS, rulesFor, type CallPlan } from '@sluice/dialects';
import { StreamRelay } from '@sluice/streaming';

const SCAN = {
  chat: CLIENT_DIALECTS.chat.scanRequest,
  responses: CLIENT_DIALECTS.responses.scanRequest,
  messages: CLIENT_DIALECTS.messages.scanRequest,
};
const DIALECTS = {
  openai: 'chat',
  responses: 'responses',
  anthropic: 'messages',
  gemini: 'gemini',
  bedrock: 'converse',
};
const MODELS = {
  openai: 'gpt-4o',
  responses: 'gpt-5',
  anthropic: 'claude-sonnet-4-5',
  gemini: 'gemini-3-flash',
  bedrock: 'anthropic.claude-sonnet-4-5',
};

export type ClientName = keyof typeof SCAN;
export type ProviderName = keyof typeof DIALECTS;
export const PROVIDERS = Object.keys(DIALECTS) as ProviderName[];

export interface Place {
  model?: string;
  type?: string;
  rules?: object;
}

/** Runs the codecs without a gateway, to show what one attempt would send and how it would read a response. */
export async function planFor(client: ClientName, provider: ProviderName, request: object | string, place: Place = {}) {
  const platform = provider === 'responses' ? 'openai' : provider;
  const { model = MODELS[provider], type = platform } = place;
  const destination: any = {
    id: 'issuer',
    model,
    platform: type === 'vertex' ? type : platform,
    dialects: [DIALECTS[provider]],
    quirks: { streamOptions: true, renamedFields: {}, base64Embeddings: true },
    rules: { ...rulesFor(type, model), ...place.rules },
  };
  const scanned = SCAN[client](
    ByteList.of(Buffer.from(typeof request === 'string' ? request : JSON.stringify(request))),
  );
  const plan = (await scanned.plan(destination, {
    request: { id: '01900000-0000-7000-8000-000000000000', time: 1_700_000_000_000 },
    clientHeaders: {},
    maxResponseSize: 2 ** 20,
    memory: { recall: (keys) => Promise.resolve(keys.map(() => undefined)), remember: () => undefined },
    filterFallsBack: false,
    classifyError: ({ message }) =>
      new GatewayError({ kind: 'provider', status: 502, code: 'provider_error', message }),
    issued: () => undefined,
    made: () => undefined,
  })) as CallPlan;
  const raw = plan.body.join().toString();
  return { plan, raw, body: JSON.parse(raw), dropped: plan.dropped?.split(', ') ?? [] };
}

/** Lets two translations of one response be compared, whenever each of them ended. */
function withFixedClock(text: string) {
  return text.replace(/("id":"resp_sluice[^{}]*?"completed_at":)\d+/g, (_all, start) => `${start}1700000000`);
}

/** Returns what the client gets for a stream that arrives in these pieces. */
export function relay(plan: CallPlan, pieces: readonly Buffer[]) {
  let sent = '';
  let error: GatewayError | undefined;
  const nothing = () => undefined;
  const peers = {
    client: { write: (text: string) => Boolean((sent += text)), whenDrained: nothing },
    pause: nothing,
    resume: nothing,
    commit: nothing,
  };
  const limits = { maxEventSize: 2 ** 20, streamIdleTimeout: 1, requestTimeout: 1 };
  const stream = new StreamRelay(plan.codec!, limits, peers, plan.framing);
  try {
    const last = stream.close(!pieces.some((piece) => stream.push(piece)));
    sent += last;
  } catch (thrown) {
    if (!(thrown instanceof GatewayError)) throw thrown;
    stream.abandon();
    error = thrown;
    sent += plan.codec!.failure?.(thrown) ?? '';
  }
  return { text: withFixedClock(Buffer.from(sent, 'latin1').toString()), error, usage: stream.usage };
}

/** Returns what the client gets for a non-streaming response. */
export function answerWhole(plan: CallPlan, answer: object | string) {
  const result = plan.readResponse(
    ByteList.of(Buffer.from(typeof answer === 'string' ? answer : JSON.stringify(answer))),
  );
  const text = result.failure === undefined ? withFixedClock(result.body.join().toString()) : '';
  return { text, error: result.failure, usage: result.usage };
}

export function cutAt(bytes: Buffer, points: readonly number[]) {
  const ends = [...points.map((point) => point % bytes.length).sort((a, b) => a - b), bytes.length];
  return ends.map((end, i) => bytes.subarray(ends[i - 1] ?? 0, end));
}
