import { isOk, type HttpResult } from './call';

export const DIALECTS = ['chat', 'responses', 'messages', 'gemini', 'converse'] as const;

export type Dialect = (typeof DIALECTS)[number];

export const CHAT_PATH = '/v1/chat/completions';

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

export function pathOf({ dialect, model, stream }: Prompt): string {
  return {
    chat: CHAT_PATH,
    responses: '/v1/responses',
    messages: '/v1/messages',
    gemini: `/v1beta/models/${model}:${stream ? 'streamGenerateContent?alt=sse' : 'generateContent'}`,
    converse: `/model/${model}/converse${stream ? '-stream' : ''}`,
  }[dialect];
}

export function bodyOf({ dialect, model, stream = false, script = '', text = 'Hello', history = 0 }: Prompt): Buffer {
  const turns = Array.from({ length: 2 * history }, (_, i) => ({
    role: i % 2 ? 'assistant' : 'user',
    content: `${i}`,
  }));
  turns.push({ role: 'user', content: `${text} [fake: ${script}]` });
  const fields = {
    chat: { model, stream, messages: turns, max_tokens: 1e6 },
    responses: { model, stream, input: turns, store: false, max_output_tokens: 1e6 },
    messages: { model, stream, messages: turns, max_tokens: 1e6 },
    gemini: {
      contents: turns.map(({ role, content }) => ({
        role: role === 'user' ? role : 'model',
        parts: [{ text: content }],
      })),
      generationConfig: { maxOutputTokens: 1e6 },
    },
    converse: {
      messages: turns.map(({ role, content }) => ({ role, content: [{ text: content }] })),
      inferenceConfig: { maxTokens: 1e6 },
    },
  };
  return Buffer.from(JSON.stringify(fields[dialect]));
}

const STREAM_ENDS: Readonly<Record<Dialect, string>> = {
  chat: 'data: [DONE]',
  responses: 'event: response.completed',
  messages: 'event: message_stop',
  gemini: '"finishReason"',
  converse: 'messageStop',
};

/** True if the response tells its client of an error, by its status or inside a stream. */
export function reportsError({ status, text }: HttpResult): boolean {
  return status >= 400 || /"error": ?\{|"type":"error"|:exception-type/.test(text);
}

/** True if a client would accept the response as complete and successful. */
export function isSuccess(response: HttpResult, { dialect, stream }: Prompt): boolean {
  return isOk(response) && !reportsError(response) && response.text.includes(stream ? STREAM_ENDS[dialect] : '"usage');
}
