import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { WebSocket, type ClientOptions } from 'ws';
import { MASTER_KEY, type Gateway } from './gateway';
import { eventually } from './wait';

const opened: WebSocket[] = [];
afterAll(() => opened.forEach((socket) => socket.terminate()));

function connect({ url }: Gateway, key: string, options: ClientOptions = {}) {
  const headers = { authorization: `Bearer ${key}`, ...options.headers };
  const socket = new WebSocket(`${url.replace('http', 'ws')}/v1/responses`, { ...options, headers });
  opened.push(socket.on('error', () => undefined));
  return socket;
}

/** Returns the HTTP response that an upgrade gets instead of a handshake. */
export async function refusedUpgrade(gateway: Gateway, key: string) {
  const [, response] = (await once(connect(gateway, key), 'unexpected-response')) as [unknown, IncomingMessage];
  return { status: response.statusCode, ...JSON.parse(await text(response)).error };
}

/** A client of the Responses API's WebSocket transport. */
export class ResponsesSocket {
  readonly events: any[] = [];
  readonly closed: Promise<number>;
  private taken = 0;

  private constructor(readonly socket: WebSocket) {
    socket.on('message', (data: Buffer) => this.events.push(JSON.parse(data.toString())));
    this.closed = new Promise((resolve) => socket.once('close', resolve));
  }

  static async open(gateway: Gateway, key = MASTER_KEY, options?: ClientOptions) {
    const client = new ResponsesSocket(connect(gateway, key, options));
    await once(client.socket, 'open');
    return client;
  }

  send(fields: object) {
    this.socket.send(JSON.stringify({ type: 'response.create', ...fields }));
  }

  /** Returns the next event of one of these types, and skips those before it. */
  async next(types = /^(?:error|response\.(?:completed|incomplete|failed))$/) {
    const find = () => this.events.findIndex(({ type }, i) => i >= this.taken && types.test(type));
    await eventually(() => expect(find()).not.toBe(-1));
    this.taken = find() + 1;
    return this.events[this.taken - 1];
  }

  /** Runs a turn, and returns its last event. */
  turn(fields: object) {
    this.send(fields);
    return this.next();
  }
}
