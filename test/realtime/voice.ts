import { once } from 'node:events';
import { WebSocket, type ClientOptions } from 'ws';
import type { Deployment } from '../support/deployment';
import type { Gateway } from '../support/gateway';
import { eventually } from '../support/wait';

/** PCM at 24 kHz. The fake provider takes zeros for silence. */
export const audio = (ms: number, sample = 1) => Buffer.alloc(ms * 48, sample).toString('base64');

export const userText = (text: string) => ({
  type: 'conversation.item.create' as const,
  item: { type: 'message' as const, role: 'user' as const, content: [{ type: 'input_text' as const, text }] },
});

/** A realtime client that keeps every event. */
export class Voice {
  readonly events: any[] = [];
  readonly closed: Promise<number>;
  /** The id of the upgrade. */
  id = '';
  headers: Record<string, unknown> = {};
  private read = 0;

  constructor(readonly socket: WebSocket) {
    socket.on('message', (bytes: Buffer) => this.events.push(JSON.parse(bytes.toString())));
    socket.on('upgrade', ({ headers }) => ([this.id, this.headers] = [String(headers['x-request-id']), headers]));
    this.closed = new Promise((resolve) => socket.on('close', resolve));
  }

  static async open(gateway: Gateway, key: string, model = 'voice', options: ClientOptions = {}) {
    const voice = new Voice(dial(gateway, key, `model=${model}`, options));
    await once(voice.socket, 'open');
    await voice.next('session.created');
    return voice;
  }

  send(...events: (object | string)[]) {
    for (const event of events) this.socket.send(typeof event === 'string' ? event : JSON.stringify(event));
  }

  /** Waits for the next event of this type. */
  next(type: string) {
    return eventually(() => {
      const index = this.events.findIndex((event, i) => i >= this.read && event.type === type);
      if (index === -1) throw new Error(`There is no ${type} in ${JSON.stringify(this.events.slice(-3)).slice(-900)}.`);
      this.read = index + 1;
      return this.events[index];
    });
  }

  ask(text: string) {
    this.send(userText(text), { type: 'response.create' });
  }

  speak(ms: number) {
    this.send(...[audio(ms), audio(100, 0)].map((chunk) => ({ type: 'input_audio_buffer.append', audio: chunk })));
  }

  /** Returns the close code, and the code of the error that came last. */
  async ending() {
    return [await this.closed, this.events.at(-1).error?.code];
  }
}

function dial({ url }: Gateway, key: string, query: string, options: ClientOptions = {}) {
  const headers = { authorization: `Bearer ${key}`, ...options.headers };
  return new WebSocket(`${url}/v1/realtime?${query}`, { ...options, headers });
}

/** Returns the status and the error's code of an upgrade that is refused. */
export async function refusedUpgrade(gateway: Gateway, key: string, query = 'model=voice') {
  const [, response] = await once(dial(gateway, key, query), 'unexpected-response');
  return `${response.statusCode} ${JSON.parse(Buffer.concat(await response.toArray()).toString()).error.code}`;
}

/** Waits until the ledger has this many rows of a key besides its upgrades, and returns them with the oldest first. */
export function turnsOf(deployment: Deployment, keyId: string, count: number): Promise<any[]> {
  return eventually(async () => {
    const { data } = await deployment.admin(`GET requests?key_id=${keyId}`);
    const turns = data.filter((row: any) => row.client_request_id !== null);
    expect(turns).toHaveLength(count);
    return turns.reverse();
  });
}
