import { once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from 'node:http';
import { createServer as createTlsServer, type Server as TlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { ANTHROPIC_ROUTES } from './anthropic/routes';
import { BEDROCK_ROUTES } from './bedrock/routes';
import { Call, CALL_ENDED } from './call';
import type { AuthOptions } from './dialect';
import { GEMINI_ROUTES } from './gemini/routes';
import { IncomingRequest, pathOf } from './incoming-request';
import { MCP_PATH, ToolServer } from './mcp/tool-server';
import { modelsAt } from './models';
import { errorOf } from './openai/dialect';
import { OPENAI_ROUTES, OTHER_OPENAI_ROUTES } from './openai/routes';
import { ApiError } from './api-error';
import { RealtimeServer } from './realtime/realtime-server';
import type { Route } from './route';
import { DEFAULT_SCRIPT, parseScript, type Script } from './script';
import { ObjectStore } from './object-store';
import { Signer } from './signer';
import { Stats } from './stats';

export interface SeenRequest {
  /**
   * The request's dialect: `chat` (which includes OpenAI's embeddings), `responses`, `anthropic`, `gemini`,
   * `bedrock` or `realtime`.
   */
  readonly dialect: string;
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

export interface FakeProviderOptions extends AuthOptions {
  /** The default script, which a request's own script overrides setting by setting. */
  readonly script?: string;
  /** Called with each model request, before the request is authenticated or validated. */
  readonly onRequest?: (seen: SeenRequest) => void;
}

const MAX_BODY_SIZE = 64 * 2 ** 20;

const KEEP_ALIVE = { keepAliveTimeout: 600_000 };

const ROUTES = [...OPENAI_ROUTES, ...ANTHROPIC_ROUTES, ...BEDROCK_ROUTES, ...GEMINI_ROUTES, ...OTHER_OPENAI_ROUTES];

/**
 * A server for five provider APIs, whose responses depend only on the request. The server shares no code with the
 * gateway, so that the same mistake cannot be made on both sides and pass the tests.
 */
export class FakeProvider {
  stats = new Stats();
  private readonly defaults: Script;
  private readonly signer: Signer;
  private readonly objectStore = new ObjectStore();
  private readonly servers: (Server | TlsServer)[] = [];
  private readonly realtime: RealtimeServer;
  private readonly tools: ToolServer;

  constructor(private readonly options: FakeProviderOptions = {}) {
    this.defaults = parseScript(options.script, DEFAULT_SCRIPT);
    this.signer = new Signer(options.apiKey);
    this.realtime = new RealtimeServer(options, this.defaults, () => this.stats);
    this.tools = new ToolServer(options.apiKey, () => this.stats.tool_calls++);
  }

  /** Starts a server, with TLS if it is given a certificate, and returns its origin. A provider can have several. */
  async listen(port: number, host = '127.0.0.1', tls?: { cert: string; key: string }): Promise<string> {
    const server = tls === undefined ? createServer(KEEP_ALIVE) : createTlsServer({ ...KEEP_ALIVE, ...tls });
    server.on('request', (request: IncomingMessage, response: ServerResponse) => this.route(request, response));
    server.on('upgrade', (request: IncomingMessage, socket: Duplex, head: Buffer) =>
      this.realtime.upgrade(request, socket, head),
    );
    // In a gateway's worker process, the port must not be shared with the other workers.
    await once(server.listen({ port, host, backlog: 8192, exclusive: true }), 'listening');
    this.servers.push(server);
    const address = `${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
    return `${tls === undefined ? 'http' : 'https'}://${address}`;
  }

  async close(): Promise<void> {
    this.realtime.close();
    for (const server of this.servers.splice(0)) {
      server.close().closeAllConnections();
      await once(server, 'close');
    }
  }

  private route(request: IncomingMessage, response: ServerResponse): void {
    const path = pathOf(request.url ?? '');
    const route = ROUTES.find(
      (candidate) => (candidate.method ?? 'POST') === request.method && candidate.path.test(path),
    );
    if (route !== undefined) return this.serve(request, response, route);
    if (MCP_PATH.test(path)) return this.tools.serve(request, response, path);
    if (request.method === 'DELETE' && path === '/stats') this.stats = new Stats();
    const found = path === '/stats' ? this.stats : path === '/health' ? { status: 'ok' } : modelsAt(path);
    response.writeHead(found === undefined ? 404 : 200, { 'content-type': 'application/json' });
    response.end(
      JSON.stringify(found ?? { error: errorOf(new ApiError(404, `There is no route ${request.method} ${path}.`)) }),
    );
  }

  private serve(request: IncomingMessage, response: ServerResponse, { dialect, handler }: Route): void {
    const call = new Call(response, this.stats, dialect);
    const fail = (error: unknown): void => {
      if (error instanceof ApiError) call.sendError(error);
      else if (error !== CALL_ENDED) response.destroy();
    };
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      if ((size += chunk.length) <= MAX_BODY_SIZE) chunks.push(chunk);
    });
    // Deferring to the end of the event-loop iteration handles the requests that arrived in it as a batch, which is
    // much faster.
    request.on('end', () =>
      setImmediate(() => {
        try {
          if (size > MAX_BODY_SIZE) throw new ApiError(413, 'The body is larger than the limit of 64MiB.');
          const { url = '', headers } = request;
          const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
          this.options.onRequest?.({ dialect: dialect.name, url, headers, body: bytes.toString() });
          const incoming = new IncomingRequest(url, headers, bytes, this.signer, this.objectStore, this.defaults);
          call.setRequestId(incoming);
          dialect.authorize(incoming, this.options);
          handler(call, incoming)?.catch(fail);
        } catch (error) {
          fail(error);
        }
      }),
    );
  }
}
