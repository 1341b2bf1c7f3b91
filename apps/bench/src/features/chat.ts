import type { Target } from '../target';

export interface ChatResponse {
  readonly headers: Headers;
  readonly text: string;
}

export function send({ baseUrl, headers, chatModel }: Target, fields: object): Promise<Response> {
  return fetch(`${baseUrl}/chat/completions`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify({ model: chatModel, ...fields }),
  });
}

/** Sends one chat request and reads the full response. Rejects unless the status is 2xx. */
export async function chat(target: Target, fields: object): Promise<ChatResponse> {
  const reply = await send(target, fields);
  const text = await reply.text();
  if (!reply.ok) throw new Error(`A chat request failed with status ${reply.status}: ${text.slice(0, 300)}`);
  return { headers: reply.headers, text };
}
