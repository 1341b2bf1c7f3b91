import { isOk, type Answer } from './call';

export const DIALECTS = ['chat', 'responses', 'messages'] as const;

export type Dialect = (typeof DIALECTS)[number];

export const PATHS: Readonly<Record<Dialect, string>> = {
  chat: '/v1/chat/completions',
  responses: '/v1/responses',
  messages: '/v1/messages',
};

export interface Prompt {
  readonly dialect: Dialect;
  readonly model: string;
  readonly stream?: boolean;
  /** For the fake provider. */
  readonly script?: string;
  readonly text?: string;
  /** How many pairs of short turns come first. */
  readonly history?: number;
}

const SENTENCE = 'The parcel left the depot at dawn, and nobody has seen the van since. ';

export function prose(length: number): string {
  return SENTENCE.repeat(Math.ceil(length / SENTENCE.length)).slice(0, length);
}

export function bodyOf({ dialect, model, stream = false, script = '', text = 'Hello', history = 0 }: Prompt): Buffer {
  const turns = Array.from({ length: 2 * history }, (_, i) => ({
    role: i % 2 ? 'assistant' : 'user',
    content: `${i}`,
  }));
  turns.push({ role: 'user', content: `${text} [fake: ${script}]` });
  const fields = {
    chat: { messages: turns, max_tokens: 1e6 },
    responses: { input: turns, store: false, max_output_tokens: 1e6 },
    messages: { messages: turns, max_tokens: 1e6 },
  };
  return Buffer.from(JSON.stringify({ model, stream, ...fields[dialect] }));
}

const STREAM_ENDS: Readonly<Record<Dialect, string>> = {
  chat: 'data: [DONE]',
  responses: 'event: response.completed',
  messages: 'event: message_stop',
};

/** Whether a client would take it for a whole, good answer. */
export function isSuccess(answer: Answer, { dialect, stream }: Prompt): boolean {
  const { text } = answer;
  return isOk(answer) && !text.includes('"error":{') && text.includes(stream ? STREAM_ENDS[dialect] : '"usage"');
}
