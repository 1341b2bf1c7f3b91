import { gzipSync } from 'node:zlib';
import { HUNG, isOk, type Answer, type Call } from './call';
import type { Dice } from './dice';
import { DIALECTS, PATHS, bodyOf, isSuccess, prose, type Prompt } from './requests';
import { passingModel, type Fate } from './steady-config';
import { SPEAKER_NAMES } from './upstreams';

export interface Scene {
  readonly dice: Dice;
  readonly generation: number;
  readonly patience: number;
}

/** One request, and what its client must see. */
export interface Visit {
  readonly call: Omit<Call, 'origin' | 'agent'>;
  readonly isRight: (answer: Answer) => boolean;
  /** Calls to the provider beyond the one that its attempt stands for. */
  readonly extraCalls?: number;
}

export interface Kind {
  readonly name: string;
  readonly weight: number;
  readonly make: (scene: Scene) => Visit;
}

const CONTACT = 'Write to ada@example.com.';
const TOOLS = [{ type: 'function', function: { name: 'look', parameters: { type: 'object', properties: {} } } }];
const STATUSES = [400, 401, 402, 403, 404, 408, 413, 429, 500, 502, 503, 529];

function prompt({ dice }: Scene, fate: Fate, more: Partial<Prompt> = {}): Prompt {
  const model = `${fate}-${dice.pick(SPEAKER_NAMES)}${dice.pick(['', '', '', '-guarded', '-cached'])}`;
  const text = `${dice.below(1e9)}th. ${prose(dice.pick([0, 0, 200, 3000]))}`;
  const script = `tokens=${1 + dice.below(40)}`;
  return { dialect: dice.pick(DIALECTS), model, stream: dice.below(2) === 0, text, script, ...more };
}

const callOf = (given: Prompt): Visit['call'] & { body: Buffer } => ({
  path: PATHS[given.dialect],
  body: bodyOf(given),
  keep: 16_384,
});

function sound(scene: Scene, more: Partial<Prompt> = {}): Visit & { call: { body: Buffer } } {
  const given = prompt(scene, 'sound', more);
  return { call: callOf(given), isRight: (answer) => isSuccess(answer, given) };
}

/** The client must be told, in good order. */
function faulty(scene: Scene, script: string): Visit {
  const given = prompt(scene, 'faulty', { script });
  return { call: callOf(given), isRight: ({ failure, text }) => failure === undefined && /"error"/.test(text) };
}

/** What the client sees depends on a race. It must only come to an end. */
function left(scene: Scene, more: Partial<Prompt>, how: Pick<Call, 'write' | 'onAnswer'>): Visit {
  return { call: { ...callOf(prompt(scene, 'left', more)), ...how }, isRight: ({ failure }) => failure !== HUNG };
}

function leaveAfter(ms: number, share = 1): Pick<Call, 'write'> {
  return {
    write: (outgoing, body) => {
      outgoing.write(body.subarray(0, Math.floor(body.length * share)));
      setTimeout(() => outgoing.destroy(), ms);
    },
  };
}

function guarded(scene: Scene): Visit {
  const model = `sound-${scene.dice.pick(SPEAKER_NAMES)}-guarded`;
  const { call, isRight } = sound(scene, { model, text: CONTACT, script: 'echo=1', stream: false });
  return { call, isRight: (answer) => isRight(answer) && /Write to \[/.test(answer.text) };
}

function compressed(scene: Scene): Visit {
  const { call, isRight } = sound(scene, { text: prose(50_000) });
  return { call: { ...call, body: gzipSync(call.body), headers: { 'content-encoding': 'gzip' } }, isRight };
}

function toolCalls(scene: Scene): Visit {
  const { call, isRight } = sound(scene, { dialect: 'chat', script: 'calls=2' });
  const body = Buffer.from(JSON.stringify({ ...(JSON.parse(call.body.toString()) as object), tools: TOOLS }));
  return { call: { ...call, body }, isRight: (answer) => isRight(answer) && answer.text.includes('tool_calls') };
}

function embeddings({ dice }: Scene): Visit {
  const input = Array.from({ length: 1 + dice.below(8) }, () => `Text ${dice.below(50)}`);
  const fields = { model: dice.pick(['embed-chat', 'embed-chat', 'embed-bedrock']), input };
  const body = Buffer.from(JSON.stringify({ ...fields, encoding_format: dice.pick(['float', 'base64']) }));
  // Titan takes one text in a call.
  const extraCalls = fields.model === 'embed-bedrock' ? input.length - 1 : 0;
  return { call: { path: '/v1/embeddings', body }, isRight: isOk, extraCalls };
}

function refused(scene: Scene): Visit {
  const { call } = sound(scene);
  const [status, change] = scene.dice.pick<[number, Partial<Call>]>([
    [400, { body: call.body.subarray(0, -2) }],
    [401, { key: `sk-wrong-${scene.dice.below(1e9)}` }],
    [404, sound(scene, { model: `unknown-${scene.dice.below(1e9)}` }).call],
  ]);
  return { call: { ...call, ...change }, isRight: (answer) => answer.status === status };
}

function stalledSender(scene: Scene): Visit {
  const write: Call['write'] = (outgoing, body) => {
    outgoing.on('response', (incoming) => incoming.once('data', () => outgoing.destroy())).write(body.subarray(0, 9));
  };
  return { call: left(scene, {}, { write }).call, isRight: ({ status }) => status === 408 };
}

/** The answer is more than the sockets' buffers hold. */
function stalledReader(scene: Scene): Visit {
  const onAnswer: Call['onAnswer'] = (incoming) => {
    incoming.pause();
    setTimeout(() => incoming.resume(), 3 * scene.patience);
  };
  return left(scene, { model: 'left-chat', dialect: 'chat', stream: true, script: 'tokens=60000' }, { onAnswer });
}

const kind = (name: string, weight: number, make: Kind['make']): Kind => ({ name, weight, make });
const speaker = ({ dice }: Scene): string => dice.pick(SPEAKER_NAMES);

/** Weights are in about a thousand. */
export const KINDS: readonly Kind[] = [
  kind('stalled reader', 1, stalledReader),
  kind('stalled sender', 10, stalledSender),
  kind('provider stalls', 15, (s) => faulty(s, `stall=${s.dice.below(8)}`)),
  kind('provider never answers', 5, (s) => faulty(s, 'latency=600000')),
  kind('provider refuses', 40, (s) => faulty(s, `status=${s.dice.pick(STATUSES)}`)),
  kind('provider asks for a wait', 5, (s) => faulty(s, `status=429 retry_after=${s.dice.pick([0, 1])}`)),
  kind('provider cuts', 25, (s) => faulty(s, `cut=${s.dice.below(8)}`)),
  kind('provider sends an error', 25, (s) => faulty(s, `error=${s.dice.below(8)}`)),
  kind('fallback', 20, (s) => sound(s, { model: `falling-${speaker(s)}` })),
  kind('small', 400, (s) => sound(s)),
  kind('paced', 50, (s) => sound(s, { stream: true, script: `tokens=30 pace=${s.dice.pick([5, 40])}` })),
  kind('long conversation', 30, (s) => sound(s, { history: s.dice.below(200), text: prose(s.dice.below(200_000)) })),
  kind('megabytes', 3, (s) => sound(s, { text: prose(1e6 + s.dice.below(3e6)) })),
  kind('compressed', 15, compressed),
  kind('tool calls', 30, toolCalls),
  kind('repeated', 60, (s) => sound(s, { model: `sound-${speaker(s)}-cached`, text: 'Again', script: 'latency=20' })),
  kind('redacted', 40, guarded),
  kind('new model', 40, (s) => sound(s, { model: passingModel(s.generation) })),
  kind('embeddings', 50, embeddings),
  kind('refused', 30, refused),
  kind('leaves in its body', 20, (s) => left(s, {}, leaveAfter(s.dice.below(20), s.dice.pick([0, 0.5])))),
  kind('leaves at once', 25, (s) => left(s, {}, leaveAfter(s.dice.below(6)))),
  kind('leaves while waiting', 25, (s) => left(s, { script: 'latency=2000' }, leaveAfter(20 + s.dice.below(1500)))),
  kind('leaves in a stream', 30, (s) =>
    left(s, { stream: true, script: 'tokens=40 pace=10' }, leaveAfter(s.dice.below(450))),
  ),
  kind('leaves in a large answer', 3, (s) =>
    left(s, { stream: false, script: 'tokens=50000' }, { onAnswer: (incoming) => incoming.destroy() }),
  ),
];
