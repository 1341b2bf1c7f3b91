import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo, Server, Socket } from 'node:net';
import { END, ROLE, completion, failure, json, say, sse } from './wire';

export const PROVIDER_KEY = 'sk-provider-for-tests-9876543210';

export interface Call {
  /** The first segment of the path, so that one server can play several providers. */
  provider: string;
  url: string;
  headers: IncomingMessage['headers'];
  raw: Buffer;
  body: any;
  socket: Socket;
  closed: Promise<unknown>;
}

export type Reply = (response: ServerResponse, call: Call) => unknown;

/** A well-behaved provider that responds with its own name. */
export const answer: Reply = (response, { body, provider }) =>
  body.stream ? sse(response).end(ROLE + say(provider) + END) : json(response, completion(provider));

export const status =
  (code: number, body: unknown = failure('It broke.'), headers = {}): Reply =>
  (response) =>
    json(response, body, code, headers);

export const hang: Reply = () => undefined;

/** Gives each reply in turn, and the last from then on. */
export function inTurn(...replies: Reply[]): Reply {
  let calls = 0;
  return (response, call) => replies[Math.min(calls++, replies.length - 1)]!(response, call);
}

const closers: (() => void)[] = [];
afterAll(() => closers.forEach((close) => close()));

/** Listens on a free loopback port until the suite ends. */
export async function listen(server: Server) {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => undefined)));
  closers.push(() => (server.close(), sockets.forEach((socket) => socket.destroy())));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

/**
 * A scripted provider. Each test opens a lane, which is a model name of its own, so that breakers
 * and cooldowns cannot reach from one test to another.
 */
export class Upstream {
  origin = '';
  readonly gets: string[] = [];
  onGet: (response: ServerResponse, url: string) => unknown = (response) => response.writeHead(404).end();
  private readonly lanes = new Map<string, { calls: Call[]; replies: Reply | Record<string, Reply> }>();

  static async start() {
    const upstream = new Upstream();
    upstream.origin = `http://127.0.0.1:${await listen(createServer({ keepAliveTimeout: 60_000 }, upstream.handle))}`;
    return upstream;
  }

  provider(name: string, more: object = {}) {
    return { type: 'openai-compatible', base_url: `${this.origin}/${name}/v1`, api_key: PROVIDER_KEY, ...more };
  }

  /** Any model goes to provider `a`. Models under `spare/` then fall back to `b`. */
  get config() {
    return {
      providers: { a: this.provider('a'), b: this.provider('b') },
      models: {
        '*': { targets: [{ provider: 'a', price: { input: 1000, output: 2000, cache_read: 100 } }] },
        'spare/*': { targets: [{ provider: 'a', model: '*' }], fallbacks: ['b/*'] },
        'b/*': { targets: [{ provider: 'b', model: '*' }] },
      },
    };
  }

  /** `replies` is one reply for every provider, or one for each by name. The other providers succeed. */
  lane(replies: Reply | Record<string, Reply> = answer) {
    const model = `m${this.lanes.size}`;
    const calls: Call[] = [];
    this.lanes.set(model, { calls, replies });
    return { model, calls, order: () => calls.map(({ provider }) => provider).join('') };
  }

  readonly handle = (request: IncomingMessage, response: ServerResponse) => {
    const url = request.url!;
    if (request.method === 'GET') return void (this.gets.push(url), this.onGet(response, url));
    const closed = new Promise((resolve) => response.once('close', resolve));
    const pieces: Buffer[] = [];
    request.on('data', (piece) => pieces.push(piece));
    request.on('end', () => {
      const raw = Buffer.concat(pieces);
      const { headers, socket } = request;
      const call = {
        provider: url.split('/')[1]!,
        url,
        headers,
        raw,
        body: JSON.parse(raw.toString()),
        socket,
        closed,
      };
      // Google and Bedrock have the model in the path.
      const lane = this.lanes.get(call.body.model ?? /\/models?\/(m\d+)/.exec(url)?.[1]);
      lane?.calls.push(call);
      const reply = typeof lane?.replies === 'function' ? lane.replies : lane?.replies[call.provider];
      (reply ?? answer)(response, call);
    });
  };
}
