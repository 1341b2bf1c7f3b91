import { randomUUID } from 'node:crypto';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { Server as SessionServer } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import * as schemas from '@modelcontextprotocol/sdk/types.js';
import { Server as StatelessServer, createMcpHandler, inputRequired } from '@modelcontextprotocol/server';
import { MASTER_KEY, type Gateway } from './gateway';
import { listen } from './upstream';

export const STATELESS = '2026-07-28';
export const ERAS = ['session', 'stateless'] as const;
export type Era = (typeof ERAS)[number];

const ANY = { type: 'object' as const };
const TOOLS = [
  { name: 'echo', inputSchema: { ...ANY, properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } } },
  ...['count', 'ask', 'hang', 'fail', 'link'].map((name) => ({ name, inputSchema: ANY })),
];
const QUESTION = { message: 'Who?', requestedSchema: { ...ANY, properties: { name: { type: 'string' as const } } } };
const CAPABILITIES = { tools: { listChanged: true }, prompts: {}, resources: { subscribe: true }, logging: {} };
export const text = (value: string) => ({ content: [{ type: 'text' as const, text: value }] });

const closers: (() => unknown)[] = [];
afterAll(() => Promise.allSettled(closers.map((close) => close())));

/** A tool server on the official SDK that speaks only the revisions of one era. */
export class ToolServer {
  url = '';
  /** Every HTTP request, and the names of the tools that were run and cancelled. */
  readonly seen: { method: string; headers: IncomingHttpHeaders; body: any }[] = [];
  readonly ran: string[] = [];
  readonly cancelled: string[] = [];
  readonly sessions = new Map<string, { transport: StreamableHTTPServerTransport; server: SessionServer }>();
  /** Takes over a request if it returns true. */
  intercept: ((response: ServerResponse, body: any, request: IncomingMessage) => unknown) | undefined;
  private readonly stateless = createMcpHandler(() => this.statelessServer(), { legacy: 'reject' });

  private constructor(readonly era: Era) {}

  static async start(era: Era) {
    const own = new ToolServer(era);
    own.url = `http://127.0.0.1:${await listen(createServer((request, response) => void own.handle(request, response)))}/mcp`;
    return own;
  }

  async announce(uri: string) {
    this.stateless.notify.toolsChanged();
    this.stateless.notify.resourceUpdated(uri);
    for (const { server } of this.sessions.values())
      await Promise.allSettled([server.sendToolListChanged(), server.sendResourceUpdated({ uri })]);
  }

  private async handle(request: IncomingMessage, response: ServerResponse) {
    const body: any = request.method === 'POST' ? await json(request) : undefined;
    this.seen.push({ method: body?.method ?? request.method, headers: request.headers, body });
    if (this.intercept?.(response, body, request)) return;
    if (this.era === 'stateless') return toNodeHandler(this.stateless)(request, response, body);
    const id = request.headers['mcp-session-id'] as string | undefined;
    if (id !== undefined && !this.sessions.has(id)) return void response.writeHead(404).end();
    return (id === undefined ? await this.newSession() : this.sessions.get(id)!.transport).handleRequest(
      request,
      response,
      body,
    );
  }

  private async newSession() {
    const server = new SessionServer({ name: 'tools', version: '1' }, { capabilities: CAPABILITIES });
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void this.sessions.set(id, { transport, server }),
      onsessionclosed: (id) => void this.sessions.delete(id),
    });
    server.setRequestHandler(schemas.ListToolsRequestSchema, ({ params }) => listTools(params));
    server.setRequestHandler(schemas.ListResourcesRequestSchema, () => RESOURCES);
    server.setRequestHandler(schemas.ReadResourceRequestSchema, ({ params }) => read(params));
    server.setRequestHandler(schemas.SubscribeRequestSchema, () => ({}));
    server.setRequestHandler(schemas.ListPromptsRequestSchema, () => PROMPTS);
    server.setRequestHandler(schemas.GetPromptRequestSchema, () => PROMPT);
    server.setRequestHandler(
      schemas.CallToolRequestSchema,
      async ({ params }, { signal, sendNotification, requestId }) => {
        this.ran.push(params.name);
        if (params.name !== 'ask') return this.run(params, params._meta?.progressToken, signal, sendNotification);
        const ask = async () =>
          String((await server.elicitInput(QUESTION, { relatedRequestId: requestId })).content?.name);
        return text(`${await ask()} and ${await ask()}`);
      },
    );
    await server.connect(transport);
    return transport;
  }

  private statelessServer() {
    const server = new StatelessServer({ name: 'tools', version: '1' }, { capabilities: CAPABILITIES });
    server.setRequestHandler('tools/list', ({ params }) => listTools(params));
    server.setRequestHandler('resources/list', () => RESOURCES);
    server.setRequestHandler('resources/read', ({ params }) => read(params));
    server.setRequestHandler('prompts/list', () => PROMPTS);
    server.setRequestHandler('prompts/get', () => PROMPT);
    server.setRequestHandler('tools/call', ({ params }, { mcpReq }: any): any => {
      const [first, name] = [mcpReq.requestState(), mcpReq.inputResponses?.who?.content?.name];
      if (name === undefined) this.ran.push(params.name);
      if (params.name !== 'ask') return this.run(params, mcpReq._meta?.progressToken, mcpReq.signal, mcpReq.notify);
      if (first !== undefined) return text(`${first} and ${name}`);
      return inputRequired({ inputRequests: { who: inputRequired.elicit(QUESTION) }, requestState: name });
    });
    return server;
  }

  private async run(
    { name, arguments: args }: any,
    progressToken: unknown,
    signal: AbortSignal,
    notify: (message: any) => unknown,
  ): Promise<any> {
    if (name === 'echo') return text(args.reply ?? JSON.stringify(args));
    if (name === 'link') return { content: [{ type: 'resource_link', name: 'a', uri: 'file:///a.txt' }] };
    if (name === 'count') {
      for (const progress of [1, 2])
        await notify({ method: 'notifications/progress', params: { progressToken, progress } });
      return new Promise((resolve) => setTimeout(resolve, 20, text('counted')));
    }
    if (name === 'hang') {
      await new Promise((resolve) => signal.addEventListener('abort', resolve));
      this.cancelled.push(name);
    }
    return { ...text('It failed.'), isError: true };
  }
}

const RESOURCES = { resources: [{ name: 'a', uri: 'file:///a.txt' }] };
const PROMPTS = { prompts: [{ name: 'greet' }] };
const PROMPT = { messages: [{ role: 'user' as const, content: { type: 'text' as const, text: 'Hello' } }] };
const read = ({ uri }: { uri: string }) => ({ contents: [{ uri, text: `Contents of ${uri}` }] });
const listTools = (params?: { cursor?: string }): any =>
  params?.cursor === undefined ? { tools: TOOLS.slice(0, 2), nextCursor: 'more' } : { tools: TOOLS.slice(2) };

/** Connects the official client. Each of its HTTP requests goes to the next replica. */
export async function connect(replicas: readonly Gateway[], path: string, era: Era, key = MASTER_KEY) {
  let [turn, answers] = [0, 0];
  const client = new Client(
    { name: 'test', version: '1' },
    {
      capabilities: { elicitation: {} },
      versionNegotiation: { mode: era === 'session' ? 'legacy' : { pin: STATELESS } },
    },
  );
  client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { name: `name-${++answers}` } }));
  const transport = new StreamableHTTPClientTransport(new URL(replicas[0]!.url + path), {
    requestInit: { headers: { authorization: `Bearer ${key}` } },
    fetch: (_url, init) => fetch(replicas[turn++ % replicas.length]!.url + path, init),
  });
  await client.connect(transport);
  closers.push(() => client.close());
  return Object.assign(client, { http: transport });
}

/** Sends one message of the stateless revision, and returns the status, the headers and the last JSON-RPC message. */
export async function rpc(gateway: Gateway, path: string, method: string, params: any = {}, headers: object = {}) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': STATELESS,
    'io.modelcontextprotocol/clientCapabilities': {},
    ...params._meta,
  };
  const name = params.name ?? params.uri;
  const mirrored = { 'mcp-protocol-version': STATELESS, 'mcp-method': method, ...(name && { 'mcp-name': name }) };
  return post(
    gateway,
    path,
    { jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } },
    { ...mirrored, ...headers },
  );
}

export async function post(gateway: Gateway, path: string, body: object | string, headers: object = {}) {
  const reply = await gateway.send(path, body, {
    headers: { accept: 'application/json, text/event-stream', ...headers },
  });
  const raw = await reply.text();
  const last = [...raw.matchAll(/^data: (.+)$/gm)].at(-1)?.[1] ?? raw;
  return { ...(last.startsWith('{') && JSON.parse(last)), status: reply.status, reply, raw };
}
