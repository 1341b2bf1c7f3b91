import { once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import { ANTHROPIC_ROUTES } from './anthropic/routes';
import { BEDROCK_ROUTES } from './bedrock/routes';
import { Call, OVER } from './call';
import type { Keys } from './dialect';
import { GEMINI_ROUTES } from './gemini/routes';
import { Incoming, pathOf } from './incoming';
import { modelsAt } from './models';
import { errorOf } from './openai/dialect';
import { OPENAI_ROUTES, OTHER_OPENAI_ROUTES } from './openai/routes';
import { Refusal } from './refusal';
import type { Route } from './route';
import { DEFAULT_SCRIPT, parseScript, type Script } from './script';
import { Shelf } from './shelf';
import { Signer } from './signer';
import { Stats } from './stats';

export interface SeenRequest {
  /** `chat` (with OpenAI's embeddings), `responses`, `anthropic`, `gemini` or `bedrock`. */
  readonly dialect: string;
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

export interface FakeProviderOptions extends Keys {
  /** The behaviour of requests that ask for none. */
  readonly script?: string;
  /** Sees each request to a model, before it is checked. */
  readonly onRequest?: (seen: SeenRequest) => void;
}

const MAX_BODY_SIZE = 64 * 2 ** 20;

const ROUTES = [...OPENAI_ROUTES, ...ANTHROPIC_ROUTES, ...BEDROCK_ROUTES, ...GEMINI_ROUTES, ...OTHER_OPENAI_ROUTES];

/**
 * A server for five providers' protocols, whose answers depend only on the request. It shares no code
 * with the gateway, so that one mistake cannot pass on both sides.
 */
export class FakeProvider {
  stats = new Stats();
  private readonly defaults: Script;
  private readonly signer: Signer;
  private readonly shelf = new Shelf();
  private readonly server: Server;

  constructor(private readonly options: FakeProviderOptions = {}) {
    this.defaults = parseScript(options.script, DEFAULT_SCRIPT);
    this.signer = new Signer(options.apiKey);
    this.server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => this.route(request, response));
  }

  /** Gives the origin. */
  async listen(port: number, host = '127.0.0.1'): Promise<string> {
    await once(this.server.listen({ port, host, backlog: 8192 }), 'listening');
    return `http://${host.includes(':') ? `[${host}]` : host}:${(this.server.address() as AddressInfo).port}`;
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }

  private route(request: IncomingMessage, response: ServerResponse): void {
    const path = pathOf(request.url ?? '');
    const route = ROUTES.find(
      (candidate) => (candidate.method ?? 'POST') === request.method && candidate.path.test(path),
    );
    if (route !== undefined) return this.serve(request, response, route);
    if (request.method === 'DELETE' && path === '/stats') this.stats = new Stats();
    const found = path === '/stats' ? this.stats : path === '/health' ? { status: 'ok' } : modelsAt(path);
    response.writeHead(found === undefined ? 404 : 200, { 'content-type': 'application/json' });
    response.end(
      JSON.stringify(found ?? { error: errorOf(new Refusal(404, `There is no route ${request.method} ${path}.`)) }),
    );
  }

  private serve(request: IncomingMessage, response: ServerResponse, { dialect, handler }: Route): void {
    const call = new Call(response, this.stats, dialect);
    const fail = (error: unknown): void => {
      if (error instanceof Refusal) call.refuse(error);
      else if (error !== OVER) response.destroy();
    };
    const pieces: Buffer[] = [];
    let size = 0;
    request.on('data', (piece: Buffer) => {
      if ((size += piece.length) <= MAX_BODY_SIZE) pieces.push(piece);
    });
    // Answering together all the requests that have arrived together is much quicker.
    request.on('end', () =>
      setImmediate(() => {
        try {
          if (size > MAX_BODY_SIZE) throw new Refusal(413, 'The body is larger than the limit of 64MiB.');
          const { url = '', headers } = request;
          const bytes = pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces);
          this.options.onRequest?.({ dialect: dialect.name, url, headers, body: bytes.toString() });
          const incoming = new Incoming(url, headers, bytes, this.signer, this.shelf, this.defaults);
          call.identify(incoming);
          dialect.authorize(incoming, this.options);
          handler(call, incoming)?.catch(fail);
        } catch (error) {
          fail(error);
        }
      }),
    );
  }
}
