export interface ProviderReply {
  readonly status?: number;
  readonly type?: string;
  readonly body: string | Buffer;
}

const CHAT_USAGE = '"usage":{"prompt_tokens":9,"completion_tokens":9}';
const USAGE = '"usage":{"input_tokens":9,"output_tokens":9}';

/** Each dialect's response, given its text as a JSON string and any further members, each of which ends in a comma. */
export const RESPONSES = {
  chat: (text: string, more = '') =>
    `{${more}"choices":[{"index":0,"message":{"role":"assistant","content":${text}},"finish_reason":"stop"}],${CHAT_USAGE}}`,
  responses: (text: string, more = '') =>
    `{${more}"id":"resp_1","object":"response","status":"completed","store":false,"output":[{"type":"message","content":[{"type":"output_text","text":${text}}]}],${USAGE}}`,
  messages: (text: string, more = '') =>
    `{${more}"type":"message","content":[{"type":"text","text":${text}}],"stop_reason":"end_turn",${USAGE}}`,
  gemini: (text: string, more = '') =>
    `{${more}"candidates":[{"content":{"parts":[{"text":${text}}]},"finishReason":"STOP"}]}`,
  converse: (text: string, more = '') =>
    `{${more}"output":{"message":{"content":[{"text":${text}}]}},"stopReason":"end_turn"}`,
} satisfies Record<string, (text: string, more?: string) => string>;

/** Returns a short response to a request with this URL, which starts with its provider's name. */
export function smallResponse(url: string): ProviderReply {
  if (url === '/webhook') return { body: '{"flagged":false}' };
  if (url.endsWith('/files')) return { body: `{"id":"file-${performance.now()}"}` };
  return { body: RESPONSES[url.split('/')[1] as keyof typeof RESPONSES]('"Hello."') };
}

/** Returns a Chat stream whose second event has this text and these members. */
export function chatStream(text: string, more = ''): ProviderReply {
  const events = [
    '{"choices":[{"index":0,"delta":{"content":"Hello."}}]}',
    `{${more}"choices":[{"index":0,"delta":{"content":${text}}}]}`,
    `{"choices":[{"index":0,"delta":{},"finish_reason":"stop"}],${CHAT_USAGE}}`,
    '[DONE]',
  ];
  return { type: 'text/event-stream', body: events.map((data) => `data: ${data}\n\n`).join('') };
}

/** Returns a Chat stream of 200,000 short events, which the provider sends all at once. */
export function longChatStream(): ProviderReply {
  const { type, body } = chatStream('"a"');
  return { type, body: 'data: {"choices":[{"index":0,"delta":{"content":"a "}}]}\n\n'.repeat(200_000) + String(body) };
}

/** Returns `count` vectors of 3,072 numbers each, the size of the largest embedding models. */
export function vectors(count: number, item: (values: string, index: number) => string): string {
  const values = `[${Array.from({ length: 3072 }, (_, i) => Math.sin(i).toFixed(12)).join()}]`;
  return Array.from({ length: count }, (_, index) => item(values, index)).join();
}
