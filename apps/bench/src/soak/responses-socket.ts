import { once } from 'node:events';
import { WebSocket } from 'ws';

/** The last event of a turn. Its type is `closed` if the connection closed first. */
export interface TurnEnd {
  readonly type: string;
  readonly response?: { readonly id: string; readonly usage?: { readonly output_tokens: number } };
  readonly error?: { readonly code: string };
}

const ENDS_TURN = /^(?:error|response\.(?:completed|incomplete|failed))$/;

/** A client of the Responses API's WebSocket transport. */
export class ResponsesSocket {
  private onEnd: ((end: TurnEnd) => void) | undefined = undefined;

  private constructor(readonly socket: WebSocket) {
    socket.on('error', () => undefined).on('close', () => this.onEnd?.({ type: 'closed' }));
    socket.on('message', (data: Buffer) => {
      const event = JSON.parse(data.toString()) as TurnEnd;
      if (ENDS_TURN.test(event.type)) this.onEnd?.(event);
    });
  }

  static async open(origin: string, key: string): Promise<ResponsesSocket> {
    const headers = { authorization: `Bearer ${key}` };
    const client = new ResponsesSocket(new WebSocket(`${origin.replace('http', 'ws')}/v1/responses`, { headers }));
    await once(client.socket, 'open');
    return client;
  }

  turn(model: string, input: string, previousId?: string): Promise<TurnEnd> {
    if (this.socket.readyState !== WebSocket.OPEN) return Promise.resolve({ type: 'closed' });
    const event = { type: 'response.create', model, input, store: false, previous_response_id: previousId };
    this.socket.send(JSON.stringify(event));
    return new Promise((resolve) => (this.onEnd = resolve));
  }
}
