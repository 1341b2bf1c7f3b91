import { conversation, type Message } from '../conversation';
import { SENTENCE } from '../load';

export interface Workload {
  readonly name: string;
  readonly history: readonly Message[];
  readonly stream: boolean;
  readonly tokens: number;
  /** Text that a correct response contains. */
  readonly expected: string;
}

export const CHAT: Workload = { name: 'Small chat', history: [], stream: false, tokens: 16, expected: SENTENCE };

export const STREAM: Workload = {
  name: 'Stream',
  history: [],
  stream: true,
  tokens: 64,
  expected: '"finish_reason":"stop"',
};

export function agent(kb: number): Workload {
  return { ...CHAT, name: `${kb.toLocaleString('en-US')} KB conversation`, history: conversation(kb * 1000) };
}

/** Returns a chat request's body without its model. `suffix` ends the last message, to make requests differ. */
export function fieldsOf({ history, stream, tokens }: Workload, suffix = ''): object {
  const messages = [...history, { role: 'user', content: `Say hello. [fake: tokens=${tokens}] ${suffix}`.trim() }];
  return { ...(stream && { stream }), messages };
}
