import { GatewayError } from '@sluice/core';
import type { Links } from '../links/links';
import { Message } from '../protocol/message';
import { LIST_CHANGES, META, type Filter } from '../protocol/revisions';
import type { McpRequest } from './mcp-request';
import type { ServerAccess } from './server-access';

const [FIRST_RETRY_MS, MAX_RETRY_MS] = [1000, 30_000];
const MAX_SUBSCRIPTIONS = 100;

/** One server's part in a listening stream. */
export interface Source {
  readonly access: ServerAccess;
  readonly filter: Filter;
  /** Changes a message into what the client gets. */
  readonly rewrite?: (message: Message) => void;
}

/** Returns what a stream asks for. A session's stream has no request, and gets every change to a list. */
export function filterOf(listen: Message | undefined): Filter {
  const given = listen?.params?.get('notifications');
  const flags = Object.keys(LIST_CHANGES).filter((name) => listen === undefined || given?.get(name)?.latin1 === 'true');
  const uris = given?.get('resourceSubscriptions')?.items.flatMap(({ string }) => string ?? []);
  return {
    ...Object.fromEntries(flags.map((name) => [name, true])),
    resourceSubscriptions: uris?.slice(0, MAX_SUBSCRIPTIONS),
  };
}

/** Relays the notifications of several servers on one stream, and reconnects to each. It ends only with the request. */
export async function fanIn(
  request: McpRequest,
  links: Links,
  listen: Message | undefined,
  accepted: Filter,
  sources: readonly Source[],
): Promise<never> {
  const { scope, client } = request;
  const _meta = { [META.subscriptionId]: listen?.id };
  request.open();
  if (listen !== undefined)
    await request.send(
      Message.notification('notifications/subscriptions/acknowledged', { _meta, notifications: accepted }),
      '',
    );

  const follow = async ({ access, filter, rewrite }: Source): Promise<void> => {
    const emit = async (message: Message | undefined): Promise<void> => {
      if (message?.method === undefined || (listen !== undefined && !isWanted(message, filter))) return;
      if (!(await access.present(message))) return;
      rewrite?.(message);
      if (listen !== undefined) message.json.object('params').object('_meta').set(META.subscriptionId, listen.id);
      await request.send(message, '');
    };
    for (let waitMs = FIRST_RETRY_MS; ; waitMs = Math.min(waitMs * 2, MAX_RETRY_MS)) {
      try {
        if (!(await (await links.between(client, access.server, scope)).listen(filter, { scope, emit }))) return;
      } catch (error) {
        if (!(error instanceof GatewayError)) throw error;
      }
      await scope.sleep(waitMs);
    }
  };
  await Promise.all(sources.map(follow));
  return scope.race(new Promise<never>(() => undefined));
}

function isWanted({ method, id, params }: Message, filter: Filter): boolean {
  if (id !== undefined) return false;
  const uri = params?.get('uri')?.string ?? '';
  // A server may report a part of the resource that was subscribed to.
  if (method === 'notifications/resources/updated')
    return filter.resourceSubscriptions?.some((own) => uri.startsWith(own)) ?? false;
  return Object.entries(LIST_CHANGES).some(([flag, notification]) => notification === method && flag in filter);
}
