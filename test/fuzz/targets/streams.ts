import assert from 'node:assert/strict';
import type { ProviderDialectName } from '@sluice/dialects';
import { StreamRelay, type SseEvent } from '@sluice/streaming';
import { CLIENTS, DIALECTS, planFor } from '../attempt';
import { checkUsage, refusal } from '../outcomes';
import { MARKS, dice, isRecord, parsed, reshape } from '../input';
import { ANSWER_WORDS } from '../seeds/answers';

export { STREAMS as seeds } from '../seeds/answers';
export const words = [...MARKS, ...ANSWER_WORDS, '\n\n', 'data: [DONE]\n\n', 'event: error\n', 'error: {}\n\n'];

const LIMITS = { maxEventSize: 2 ** 20, streamIdleTimeout: 1, requestTimeout: 1 };
const some = (list: unknown, test: (item: any) => unknown) => Array.isArray(list) && list.some(test);

/** Whether an event says that the answer is complete, told apart from the product's own reading. */
const FINISHES: Record<ProviderDialectName, (event: any, name: string) => boolean> = {
  chat: ({ choices }) => some(choices, (choice) => choice?.finish_reason),
  responses: ({ type }, name) => [type, name].some((it) => it === 'response.completed' || it === 'response.incomplete'),
  messages: ({ type, delta }, name) => [type, name].includes('message_delta') && typeof delta?.stop_reason === 'string',
  gemini: ({ candidates }) => some(candidates, (candidate) => candidate?.finishReason),
  converse: ({ stopReason }, name) => name === 'messageStop' && typeof stopReason === 'string',
};

export function check(data: Buffer) {
  const provider = DIALECTS[((data[0] ?? 0) + 2) % 5]!;
  const bytes = reshape(data.subarray(1));
  const cut = bytes.subarray(0, dice(data)(bytes.length));
  for (const client of CLIENTS) for (const stream of [bytes, cut]) checkStream(client, provider, stream);
}

function checkStream(client: (typeof CLIENTS)[number], provider: ProviderDialectName, bytes: Buffer) {
  const { events, output, usage } = relay(client, provider, bytes);
  if (output === undefined) return;
  checkUsage(usage);
  const finishes = ({ data, name }: SseEvent) => FINISHES[provider](parsed(data) ?? {}, name);
  const endsWithUsage =
    provider === 'chat' && usage?.estimated === false && events.some(({ data }) => data.startsWith('[DONE]'));
  assert(events.some(finishes) || endsWithUsage, `a ${provider} stream with no finish succeeded for ${client}`);
  for (const { name, data, unterminated } of events) {
    if (name === 'ping' || data.startsWith('[DONE]')) continue;
    assert(name !== 'error', `a ${provider} stream with an error succeeded for ${client}`);
    // Within one dialect, deltas are relayed unparsed.
    const isDelta = client === provider && (client === 'chat' || name.endsWith('delta')) && /}\s*$/.test(data);
    const isSound = unterminated || isDelta || isRecord(parsed(data.replace(/^\xef\xbb\xbf/, '')));
    assert(isSound, `a malformed ${provider} stream succeeded for ${client}`);
  }
  if (client === provider) return;
  // What we wrote must be a good stream to our own decoder of that dialect, which parses every event.
  const reread = relay(client === 'chat' ? 'responses' : 'chat', client, Buffer.from(output, 'latin1'));
  assert(reread.output !== undefined, `the ${client} stream made of ${provider}'s is bad: ${reread.failure}`);
}

/** Converse's events come as server-sent ones here, since its framing has a target of its own. */
function relay(client: (typeof CLIENTS)[number], provider: ProviderDialectName, bytes: Buffer) {
  const codec = planFor(client, provider, true).codec!;
  const events: SseEvent[] = [];
  const read = codec.event.bind(codec);
  codec.event = (event) => (events.push(event), read(event));
  let output = '';
  const nothing = () => undefined;
  const outlet: any = { write: (text: string) => ((output += text), true) };
  const stream = new StreamRelay(codec, LIMITS, { client: outlet, pause: nothing, resume: nothing, commit: nothing });
  try {
    // A buffer of its own is a whole read, for which the relay sets no microtask.
    const ended = stream.push(Buffer.from(new Uint8Array(bytes).buffer));
    const last = stream.close(!ended);
    return { events, output: output + last, usage: stream.usage };
  } catch (error) {
    const failure = refusal(error);
    codec.failure?.(failure);
    if (stream.usage !== undefined) checkUsage(stream.usage);
    return { events, failure: failure.message };
  }
}
