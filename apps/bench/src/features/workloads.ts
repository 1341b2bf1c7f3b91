import { conversation, type Message } from '../conversation';
import { SENTENCE } from '../load';

export interface Workload {
  readonly name: string;
  readonly history: readonly Message[];
  readonly stream: boolean;
  readonly tokens: number;
  /** Text that a right answer holds. */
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

/** A chat's body, less its model. Requests with different marks differ, at the very end. */
export function fieldsOf({ history, stream, tokens }: Workload, mark = ''): object {
  const messages = [...history, { role: 'user', content: `Say hello. [fake: tokens=${tokens}] ${mark}`.trim() }];
  return { ...(stream && { stream }), messages };
}
