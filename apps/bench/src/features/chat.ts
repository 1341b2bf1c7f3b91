import type { Target } from '../target';

export interface Reply {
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

/** Sends one chat, and reads all of its answer. Rejects unless the status is 2xx. */
export async function chat(target: Target, fields: object): Promise<Reply> {
  const reply = await send(target, fields);
  const text = await reply.text();
  if (!reply.ok) throw new Error(`A chat was answered ${reply.status}: ${text.slice(0, 300)}`);
  return { headers: reply.headers, text };
}
