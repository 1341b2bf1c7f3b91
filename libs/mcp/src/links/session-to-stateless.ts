import type { McpServerConfig } from '@sluice/catalog';
import { GatewayError, invalidRequest } from '@sluice/core';
import type { Json } from '../protocol/json';
import { Message } from '../protocol/message';
import { LOG_LEVELS, META, type Filter } from '../protocol/revisions';
import type { ClientSession, ClientSessions } from '../state/client-sessions';
import type { Mailbox } from '../state/mailbox';
import { replyWith, type Reply } from '../upstream/reply';
import type { Client, Link, Turn } from './link';
import type { StatelessLink } from './stateless-link';

/** Starts the ids of the requests for input that the gateway sends. No server's name can. */
export const INPUT_ID_PREFIX = '_input:';

/** The methods that the stateless revision lacks, and that the gateway carries out itself. */
const ABOUT_THE_SESSION = /^(?:ping|logging\/setLevel|resources\/(?:un)?subscribe)$/;

const MAX_ROUNDS = 32;
const ROUND_GAP_MS = 250;
const MAX_SUBSCRIPTIONS = 100;
const SUBSCRIPTIONS_POLL_MS = 250;

export function inputContext(session: ClientSession | undefined): string {
  return `input ${session?.id}`;
}

/** Lets a session-based client use a stateless server. The gateway keeps the session, and asks the client for input. */
export class SessionToStateless implements Link {
  constructor(
    private readonly client: Client,
    private readonly server: McpServerConfig,
    private readonly link: StatelessLink,
    private readonly sessions: ClientSessions,
    private readonly mailbox: Mailbox,
  ) {}

  async request(message: Message, turn: Turn): Promise<Reply> {
    if (ABOUT_THE_SESSION.test(message.method ?? '')) {
      await this.applyToSession(message);
      return replyWith(Message.result(message.id, {}));
    }
    const { logLevel } = await this.sessions.stateOf(this.client.session);
    const { params, meta } = this.link.introduce(message);
    meta?.set(META.logLevel, logLevel);
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const reply = await this.link.request(message, turn);
      const result = reply.message?.result;
      if (result?.get('resultType')?.string !== 'input_required') return toSessionBased(reply);
      turn.onSend?.({ sent: false });
      const responses = new Map<string, Json>();
      for (const [key, request] of result.get('inputRequests')?.members ?? []) {
        const response = await this.ask(request, turn);
        if (response.result === undefined) return replyWith(response.withId(message.id));
        await turn.checkInput?.(response);
        responses.set(key, response.result);
      }
      if (responses.size === 0) await turn.scope.sleep(ROUND_GAP_MS);
      params?.set('inputResponses', responses.size === 0 ? undefined : Object.fromEntries(responses));
      params?.set('requestState', result.get('requestState'));
    }
    const problem = `The MCP server "${this.server.name}" asked for input more than ${MAX_ROUNDS} times in one request.`;
    throw new GatewayError({ kind: 'provider', status: 502, code: 'mcp_error', message: problem });
  }

  /** The server takes its filter only when a stream opens, so the stream is replaced when the subscriptions change. */
  async listen(filter: Filter, turn: Turn): Promise<boolean> {
    for (;;) {
      const uris = await this.subscriptions();
      const outcome = await turn.scope.nested((scope) => {
        const changed = async (): Promise<undefined> => {
          while ((await this.subscriptions()).join() === uris.join()) await scope.sleep(SUBSCRIPTIONS_POLL_MS);
          return undefined;
        };
        const wanted = { ...filter, resourceSubscriptions: uris.length === 0 ? undefined : uris };
        return Promise.race([this.link.listen(wanted, { ...turn, scope }), changed()]);
      });
      if (outcome !== undefined) return outcome;
    }
  }

  private async applyToSession(message: Message): Promise<void> {
    const { method } = message;
    if (method === 'ping') return;
    const { session } = this.client;
    if (session === undefined)
      throw invalidRequest('invalid_message', `${method} needs a session. Start one with initialize.`);
    if (method === 'logging/setLevel') await setLogLevel(this.sessions, session, message);
    else {
      const entry = `${this.server.name} ${message.required('uri')}`;
      await this.sessions.change(session, ({ subscriptions = [] }) => {
        const others = subscriptions.filter((other) => other !== entry);
        if (method === 'resources/unsubscribe') return { subscriptions: others };
        if (others.length < MAX_SUBSCRIPTIONS) return { subscriptions: [...others, entry] };
        throw invalidRequest('invalid_params', `A session may subscribe to up to ${MAX_SUBSCRIPTIONS} resources.`);
      });
    }
  }

  private async subscriptions(): Promise<string[]> {
    const prefix = `${this.server.name} `;
    const { subscriptions = [] } = await this.sessions.stateOf(this.client.session);
    return subscriptions.flatMap((entry) => (entry.startsWith(prefix) ? entry.slice(prefix.length) : []));
  }

  /** The client's response can reach any replica. */
  private async ask(request: Json, { scope, emit }: Turn): Promise<Message> {
    const [address, ticket] = this.mailbox.invite(inputContext(this.client.session));
    const [id, params] = [INPUT_ID_PREFIX + ticket, request.get('params')];
    if (params?.get('mode')?.string === 'url') params.set('elicitationId', id);
    const [text] = await Promise.all([
      this.mailbox.receive(address, scope),
      emit(Message.request(id, request.get('method')?.string ?? '', params), ''),
    ]);
    return Message.read(Buffer.from(text)) as Message;
  }
}

export async function setLogLevel(sessions: ClientSessions, session: ClientSession, message: Message): Promise<void> {
  const logLevel = message.required('level');
  if (!LOG_LEVELS.includes(logLevel))
    throw invalidRequest('invalid_params', `"level" must be one of ${LOG_LEVELS.join(', ')}.`);
  await sessions.change(session, () => ({ logLevel }));
}

/** To a session-based client a 404 means a lost session, and structured output can only be an object. */
function toSessionBased(reply: Reply): Reply {
  const result = reply.message?.result;
  for (const name of ['resultType', 'ttlMs', 'cacheScope']) result?.set(name, undefined);
  if (result?.get('structuredContent')?.type !== 'object') result?.set('structuredContent', undefined);
  for (const tool of result?.get('tools')?.items ?? [])
    if (tool.get('outputSchema')?.get('type')?.string !== 'object') tool.set('outputSchema', undefined);
  if (reply.status !== 400 && reply.status !== 404) return reply;
  return reply.message === undefined ? { status: 502 } : { ...reply, status: 200 };
}
