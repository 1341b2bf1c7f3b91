import { Injectable } from '@nestjs/common';
import { Catalog, type McpServerConfig } from '@sluice/catalog';
import { GatewayError, invalidRequest } from '@sluice/core';
import type { LocalRequest } from '@sluice/inference';
import { fanIn, filterOf } from '../calls/fan-in';
import { ListeningStreams } from '../calls/listening-streams';
import type { McpRequest, Subject } from '../calls/mcp-request';
import { MeteredCalls, type Relay } from '../calls/metered-calls';
import { deliverToCall, requireSession } from '../calls/own-session';
import { sessionFacts } from '../calls/read-client';
import { serverRefused, type ServerAccess } from '../calls/server-access';
import { Links } from '../links/links';
import { setLogLevel } from '../links/session-to-stateless';
import { markComplete } from '../links/stateless-to-session';
import { Json } from '../protocol/json';
import { requestError } from '../protocol/json-rpc-errors';
import { Message } from '../protocol/message';
import { GATEWAY_INFO, LISTED_IN, META, NAMED_BY, STATELESS } from '../protocol/revisions';
import { ClientSessions } from '../state/client-sessions';
import { Mailbox } from '../state/mailbox';
import { replyWith, type Reply } from '../upstream/reply';
import { JoinedLists } from './joined-lists';
import { joinItem, joinMessage, split, splitResponse } from './names';

const GATEWAY: Subject = { name: 'sluice', timeout: 60_000 };
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
};
/** The member of a list's `_meta` that says why some servers are missing from it. */
const UNAVAILABLE = 'sluice/unavailable';

type AccessTo = (server: McpServerConfig) => ServerAccess;

/** Serves `/mcp`, where the gateway is one server that has the tools, prompts and resources of all the granted ones. */
@Injectable()
export class JoinedRoute {
  constructor(
    private readonly catalog: Catalog,
    private readonly links: Links,
    private readonly lists: JoinedLists,
    private readonly sessions: ClientSessions,
    private readonly mailbox: Mailbox,
    private readonly metered: MeteredCalls,
    private readonly streams: ListeningStreams,
  ) {}

  plan(request: McpRequest, accessTo: AccessTo, message: Message | undefined): LocalRequest | Promise<LocalRequest> {
    const { isStateless } = request.client;
    const method = message?.method ?? '';
    if (request.call.request.method === 'DELETE') return request.control(GATEWAY, () => this.end(request, accessTo));
    if (message === undefined || (method === 'subscriptions/listen' && isStateless))
      return this.listen(request, accessTo, message);
    if (!message.isRequest) return request.control(GATEWAY, () => this.post(request, accessTo, message));
    const isSubscription = !isStateless && /^resources\/(?:un)?subscribe$/.test(method);
    if (NAMED_BY.has(method) || method === 'completion/complete' || isSubscription)
      return this.forward(request, accessTo, message);
    return request.control(GATEWAY, async () => {
      const result = Json.of(await this.ownResult(request, accessTo, message));
      if (isStateless) markComplete(result, method).object('_meta').set(META.serverInfo, GATEWAY_INFO);
      return replyWith(Message.result(message.id, result));
    });
  }

  private async ownResult(request: McpRequest, accessTo: AccessTo, message: Message): Promise<object> {
    const { call, client } = request;
    const { method = '' } = message;
    if (LISTED_IN.has(method)) return this.list(request, accessTo, method);
    if (client.isStateless) {
      if (method === 'server/discover') return { supportedVersions: [STATELESS], capabilities: CAPABILITIES };
    } else if (method === 'initialize') {
      const facts = sessionFacts(message);
      call.response.addHeader('mcp-session-id', this.sessions.open(call.principal, undefined, facts));
      return { protocolVersion: facts.version, capabilities: CAPABILITIES, serverInfo: GATEWAY_INFO };
    } else if (method === 'ping') return {};
    else if (method === 'logging/setLevel')
      return setLogLevel(this.sessions, requireSession(request), message).then(() => ({}));
    // To a session-based client, a 404 would mean that its session is lost.
    throw requestError(client.isStateless ? 404 : 200, 'method_not_found', `/mcp does not have the method ${method}.`);
  }

  private async list({ client, scope }: McpRequest, accessTo: AccessTo, method: string): Promise<object> {
    const missing = new Map<string, string>();
    const listed = this.granted(accessTo).filter((access) => !access.hidesList(method));
    const lists = listed.map(async (access) => {
      const { name } = access.server;
      const items = await this.lists.of(client, access.server, method, scope).catch((error: unknown) => {
        missing.set(name, GatewayError.from(error).message);
        return [];
      });
      const isShown = (item: Json): boolean => method !== 'tools/list' || access.allows(item.get('name')?.string ?? '');
      return items.filter(isShown).map((item) => joinItem(name, method, item));
    });
    const items = (await Promise.all(lists)).flat();
    const _meta = missing.size === 0 ? undefined : { [UNAVAILABLE]: Object.fromEntries(missing) };
    return { [LISTED_IN.get(method) as string]: items, _meta };
  }

  /** Sends a request to the server that its name or URI belongs to. */
  private forward(request: McpRequest, accessTo: AccessTo, message: Message): LocalRequest | Promise<LocalRequest> {
    const { client, scope } = request;
    const { method = '' } = message;
    const holder = method === 'completion/complete' ? message.params?.get('ref') : message.params;
    const key = method.startsWith('resources/') || holder?.get('type')?.string === 'ref/resource' ? 'uri' : 'name';
    const [name, own] = split(
      message.required(NAMED_BY.get(method) ?? key, holder),
      (NAMED_BY.get(method) ?? key) === 'uri',
    );
    const access = this.accessByName(request, accessTo, name);
    holder?.set(NAMED_BY.get(method) ?? key, own);
    access.authorise(message);
    if (client.isStateless) message.meta?.set(META.capabilities, client.capabilities);
    else message.params?.set('task', undefined);
    const finish = (inner: Message): void => joinMessage(name, inner);
    const emit = async (inner: Message | undefined): Promise<void> => {
      if (inner === undefined || !(await access.present(inner))) return;
      finish(inner);
      await request.send(inner, '');
    };
    const relay: Relay = async (turn) =>
      (await this.links.between(client, access.server, scope)).request(message, { ...turn, emit });
    if (NAMED_BY.has(method)) return this.metered.plan(request, access, message, relay, finish);
    return request.control(access.server, async () => {
      await access.checkInput(message);
      const reply = await relay({ scope });
      if (reply.message !== undefined) await access.present(reply.message, method);
      return reply;
    });
  }

  private async post(request: McpRequest, accessTo: AccessTo, message: Message): Promise<Reply> {
    const { client, scope } = request;
    const [name, response] = (message.method === undefined && splitResponse(message)) || [];
    const granted = this.granted(accessTo);
    const access = granted.find(({ server }) => server.name === name);
    await access?.checkInput(message);
    if (access !== undefined && response !== undefined)
      await this.links.session(client, access.server).post(response, scope);
    else await deliverToCall(this.mailbox, request, message);
    if (message.method === 'notifications/roots/list_changed' && client.session !== undefined)
      await Promise.allSettled(granted.map(({ server }) => this.links.session(client, server).post(message, scope)));
    return { status: 202 };
  }

  private listen(request: McpRequest, accessTo: AccessTo, message: Message | undefined): LocalRequest {
    if (message === undefined) requireSession(request);
    const { resourceSubscriptions: uris, ...flags } = filterOf(message);
    const sources = this.granted(accessTo).map((access) => {
      const { name } = access.server;
      const prefix = `mcp://${name}/`;
      const own = access.coverage === 'all' ? uris?.filter((uri) => uri.startsWith(prefix)) : undefined;
      const filter = { ...flags, resourceSubscriptions: own?.map((uri) => split(uri, true)[1]) };
      return { access, filter, own, rewrite: (inner: Message) => joinMessage(name, inner) };
    });
    const accepted = { ...flags, resourceSubscriptions: uris && sources.flatMap(({ own = [] }) => own) };
    return this.streams.plan(request, undefined, message, () => fanIn(request, this.links, message, accepted, sources));
  }

  private async end(request: McpRequest, accessTo: AccessTo): Promise<Reply> {
    await this.sessions.change(requireSession(request), () => ({ hasEnded: true }));
    for (const { server } of this.granted(accessTo)) void this.links.session(request.client, server).end();
    return { status: 200 };
  }

  private granted(accessTo: AccessTo): ServerAccess[] {
    return [...this.catalog.current.mcpServers.values()].map(accessTo).filter(({ coverage }) => coverage !== 'none');
  }

  private accessByName({ grants }: McpRequest, accessTo: AccessTo, name: string): ServerAccess {
    if (grants.coverage(name) === 'none') throw serverRefused(name);
    const server = this.catalog.current.mcpServers.get(name);
    if (server === undefined) throw invalidRequest('invalid_params', `There is no MCP server "${name.slice(0, 64)}".`);
    return accessTo(server);
  }
}
