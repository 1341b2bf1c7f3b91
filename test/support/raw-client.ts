import { connect } from 'node:net';
import { HELLO, MASTER_KEY } from './gateway';
import { eventually } from './wait';

export function head(headers: Record<string, string | number>, target = 'POST /v1/chat/completions') {
  const all = { host: 'localhost', authorization: `Bearer ${MASTER_KEY}`, ...headers };
  return `${target} HTTP/1.1\r\n${Object.entries(all)
    .map(([name, value]) => `${name}: ${value}\r\n`)
    .join('')}\r\n`;
}

export function chatRequest(model: string, fields: object = {}) {
  const body = JSON.stringify({ model, messages: HELLO, ...fields });
  return head({ 'content-length': Buffer.byteLength(body) }) + body;
}

/** A client on a bare socket, for the requests and stalls that HTTP libraries do not allow. */
export class RawClient {
  received = '';
  readonly socket;
  readonly closed;

  constructor(port: number, text = '') {
    this.socket = connect(port, '127.0.0.1').setEncoding('latin1');
    this.socket.on('data', (piece: string) => (this.received += piece)).on('error', () => undefined);
    this.closed = new Promise((resolve) => this.socket.on('close', resolve));
    this.socket.write(text);
  }

  sees(pattern: RegExp) {
    return eventually(() => expect(this.received).toMatch(pattern));
  }
}
