import { isOk, type HttpResult } from './call';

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
  /** The script for the fake provider. */
  readonly script?: string;
  readonly text?: string;
  /** The number of pairs of short turns before the last message. */
  readonly history?: number;
}

const SENTENCE = 'The parcel left the depot at dawn, and nobody has seen the van since. ';

export function fillerText(length: number): string {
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

/** True if a client would accept the response as complete and successful. */
export function isSuccess(response: HttpResult, { dialect, stream }: Prompt): boolean {
  const { text } = response;
  return isOk(response) && !text.includes('"error":{') && text.includes(stream ? STREAM_ENDS[dialect] : '"usage"');
}
