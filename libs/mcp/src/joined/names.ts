import { invalidRequest } from '@sluice/core';
import { INPUT_ID_PREFIX } from '../links/session-to-stateless';
import type { Json } from '../protocol/json';
import { Message } from '../protocol/message';

const SCHEME = 'mcp://';

/** Returns the server that a joined name or URI belongs to, and the server's own name or URI. */
export function split(joined: string, isUri: boolean): [server: string, own: string] {
  const [, server, own] = (isUri ? /^mcp:\/\/([\w-]+)\/(.+)$/s : /^([\w-]+?)__(.+)$/s).exec(joined) ?? [];
  if (server !== undefined && own !== undefined) return [server, own];
  const form = isUri ? `${SCHEME}SERVER/URI` : 'SERVER__NAME';
  throw invalidRequest('invalid_params', `"${joined.slice(0, 200)}" must have the form ${form}, as the lists give it.`);
}

/** Gives a tool, a prompt, a resource or a template the name that it has at `/mcp`. */
export function joinItem(server: string, method: string, item: Json): Json {
  if (method === 'resources/list') return joinUri(server, item);
  if (method === 'resources/templates/list') return joinUri(server, item, 'uriTemplate');
  // Tasks are not offered at this route.
  return item.set('name', `${server}__${item.get('name')?.string}`).set('execution', undefined);
}

/** Changes the URIs and the request ids in a server's message, so that the client's replies find that server. */
export function joinMessage(server: string, message: Message): void {
  const { result, params, method, id } = message;
  for (const content of result?.get('contents')?.items ?? []) joinUri(server, content);
  const details = message.error?.get('data');
  if (details !== undefined && [-32002, -32602].includes(message.errorCode as number)) joinUri(server, details);
  const inPrompts = (result?.get('messages')?.items ?? []).flatMap((one) => one.get('content') ?? []);
  for (const block of [...(result?.get('content')?.items ?? []), ...inPrompts]) {
    const type = block.get('type')?.string;
    // A link to the web is for the client to open itself.
    const holder = type === 'resource' ? block.get('resource') : type === 'resource_link' ? block : undefined;
    if (holder !== undefined && !/^https?:/i.test(holder.get('uri')?.string ?? '')) joinUri(server, holder);
  }
  if (method === 'notifications/resources/updated' && params !== undefined) joinUri(server, params);
  if (method === 'notifications/cancelled')
    params?.set('requestId', `${server}:${params.get('requestId')?.toString()}`);
  if (message.isRequest && !id?.string?.startsWith(INPUT_ID_PREFIX)) message.withId(`${server}:${id?.toString()}`);
}

/** Returns the server that a client's response is for, with the response under the server's own id. */
export function splitResponse(message: Message): [server: string, response: Message] | undefined {
  const [, server, id] = /^([\w-]+):(-?\d+|".*")$/s.exec(message.id?.string ?? '') ?? [];
  const own = server && Message.read(Buffer.from(`{"id":${id},"result":{}}`))?.id;
  return server && own ? [server, message.withId(own)] : undefined;
}

function joinUri(server: string, holder: Json, key = 'uri'): Json {
  const uri = holder.get(key)?.string;
  return uri === undefined ? holder : holder.set(key, `${SCHEME}${server}/${uri}`);
}
