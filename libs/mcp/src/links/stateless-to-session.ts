import type { McpServerConfig } from '@sluice/catalog';
import type { Json } from '../protocol/json';
import { Message } from '../protocol/message';
import { LISTED_IN, LOG_LEVELS, META, NAMED_BY, STATELESS, type Filter } from '../protocol/revisions';
import { replyWith, type Reply } from '../upstream/reply';
import type { Client, Link, Turn } from './link';
import type { Ask, ParkedCalls } from './parked-calls';
import type { SessionLink } from './session-link';

const REMOVED = /^(?:initialize|ping|logging\/setLevel|resources\/(?:un)?subscribe|tasks\/.*)$/;
/** The capability that a client needs for each request that a server can make of it. */
const NEEDS: ReadonlyMap<string, string> = new Map([
  ['elicitation/create', 'elicitation'],
  ['sampling/createMessage', 'sampling'],
  ['roots/list', 'roots'],
]);
const NOT_FOUND = { code: -32601, message: 'Method not found' };

/** Lets a stateless client use a session-based server. The gateway holds the session, and a call that waits for input. */
export class StatelessToSession implements Link {
  constructor(
    private readonly client: Client,
    private readonly server: McpServerConfig,
    private readonly link: SessionLink,
    private readonly parked: ParkedCalls,
  ) {}

  async request(message: Message, turn: Turn): Promise<Reply> {
    const { id, method = '' } = message;
    if (REMOVED.test(method)) return replyWith(Message.error(id, NOT_FOUND), 404);
    const reply = method === 'server/discover' ? await this.discover(message, turn) : await this.relay(message, turn);
    const { result, error, errorCode } = reply.message?.withId(id) ?? {};
    if (errorCode === -32002) error?.set('code', -32602);
    if (method === 'resources/read' && reply.message?.errorCode === -32602 && error?.get('data') === undefined)
      error?.set('data', { uri: message.name });
    if (result?.type === 'object') markComplete(result, method);
    return errorCode === -32601 ? { ...reply, status: 404 } : reply;
  }

  listen(filter: Filter, turn: Turn): Promise<boolean> {
    return this.link.listen(filter, turn);
  }

  private async discover({ id }: Message, { scope }: Turn): Promise<Reply> {
    const initialized = await this.link.describe(scope);
    const result = {
      supportedVersions: [STATELESS],
      capabilities: initialized.object('capabilities').set('tasks', undefined),
      instructions: initialized.get('instructions'),
      _meta: { [META.serverInfo]: initialized.get('serverInfo') },
    };
    return replyWith(Message.result(id, result));
  }

  private relay(message: Message, turn: Turn): Promise<Reply> {
    const { client, server } = this;
    const { meta, params, method = '' } = message;
    if (params?.get('requestState') !== undefined) return this.parked.resume(client, server, message, turn);
    const level = LOG_LEVELS.indexOf(meta?.get(META.logLevel)?.string ?? '');
    for (const name of Object.values(META)) meta?.set(name, undefined);
    const send = (own: Turn, ask?: Ask): Promise<Reply> =>
      this.link.request(message, {
        ...own,
        emit: async (inner) => {
          if (inner?.isRequest) return this.link.post(await this.respond(inner, ask), own.scope);
          const isLog = inner?.method === 'notifications/message';
          const isWanted = isLog
            ? level !== -1 && LOG_LEVELS.indexOf(inner.params?.get('level')?.string ?? '') >= level
            : inner?.method === 'notifications/progress';
          if (isWanted) await own.emit(inner, '');
        },
      });
    const mayBeAsked = NAMED_BY.has(method) && [...NEEDS.values()].some((name) => client.capabilities.get(name));
    return mayBeAsked ? this.parked.run(client, server, message, turn, send) : send(turn);
  }

  private async respond(request: Message, ask: Ask | undefined): Promise<Message> {
    const { id, method = '' } = request;
    if (method === 'ping') return Message.result(id, {});
    const capability = NEEDS.get(method);
    if (ask === undefined || capability === undefined || !this.client.capabilities.get(capability))
      return Message.error(id, NOT_FOUND);
    return Message.result(id, await ask(request));
  }
}

/** Adds what the stateless revision requires of a result. Nothing says how long the result stays valid. */
export function markComplete(result: Json, method: string): Json {
  if (result.get('resultType') !== undefined) return result;
  const isCacheable = LISTED_IN.has(method) || method === 'resources/read' || method === 'server/discover';
  result.set('resultType', 'complete');
  return isCacheable ? result.set('ttlMs', 0).set('cacheScope', 'private') : result;
}
